import "@xterm/xterm/css/xterm.css";

import { Terminal } from "@xterm/xterm";
import { Keyboard, RotateCw } from "lucide-react";
import { useEffect, useRef, useState } from "react";

import { Sentence } from "../ui/Problem";
import type { OperatorClient, Picture } from "./client";

const LEAVE = "\x1d"; // Ctrl-], as in `helix attach`

interface Props {
  client: OperatorClient;
  seat: string;
  room: string;
}

export default function LiveTerminal({ client, seat, room }: Props) {
  const screen = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  // Each new object is a new connection.
  const [visit, setVisit] = useState({ typing: false });
  const [ending, setEnding] = useState<{ visit: object; reason: string }>();
  const ended = ending?.visit === visit ? ending.reason : undefined;
  const typing = visit.typing && !ended;

  useEffect(() => {
    if (!screen.current) return;
    const { color, backgroundColor, fontFamily } = getComputedStyle(screen.current);
    const theme = { foreground: color, cursor: color, background: backgroundColor };
    const terminal = new Terminal({
      cols: 120,
      rows: 40,
      scrollback: 0,
      fontSize: 13,
      fontFamily,
      theme,
    });
    terminal.open(screen.current);
    const link = client.openTerminal(
      { seat, room, typing: visit.typing },
      (picture) => terminal.write(redraw(picture)),
      (reason) => setEnding({ visit, reason }),
    );
    if (visit.typing) {
      terminal.onData((keys) => {
        if (keys === LEAVE) {
          setVisit({ typing: false });
          button.current?.focus();
        } else {
          link.press(keys);
        }
      });
      terminal.focus();
    } else {
      terminal.attachCustomKeyEventHandler(() => false); // so that Tab moves on
    }
    return () => {
      link.close();
      terminal.dispose();
    };
  }, [client, seat, room, visit]);

  const news = typing
    ? "You have the keyboard, and deliveries wait. Ctrl-] gives it back, and the program restarts."
    : "Watching. Taking the keyboard holds this room’s deliveries.";
  return (
    <div className="hx-card hx-terminal" data-typing={typing} data-ended={Boolean(ended)}>
      <header>
        <p role="status">
          <Sentence text={ended ?? news} />
        </p>
        <button
          ref={button}
          className="hx-button"
          onClick={() => setVisit({ typing: !typing && !ended })}
        >
          {ended ? <RotateCw /> : <Keyboard />}
          {ended ? "Watch again" : typing ? "Give the keyboard back" : "Take the keyboard"}
        </button>
      </header>
      <div
        ref={screen}
        className="hx-screen"
        role="group"
        aria-label={`${seat}’s terminal in ${room}`}
      />
    </div>
  );
}

/** The picture is a model's text, so none of it may reach xterm as a command. */
function redraw({ lines, cursor_row, cursor_column }: Picture): string {
  const noWrapping = "\x1b[?7l";
  const rows = lines.map((line, row) => `\x1b[${row + 1}H\x1b[2K${line.replace(/\p{Cc}/gu, " ")}`);
  return `${noWrapping}${rows.join("")}\x1b[${cursor_row + 1};${cursor_column + 1}H`;
}
