import { ArrowLeftRight, Play, RotateCw, Square, SquareTerminal } from "lucide-react";
import { useState } from "react";

import { Avatar } from "../ui/Avatar";
import { FormDialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { Problem, Sentence } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import type { Config, OperatorClient, Seat } from "./client";
import { Facts, State } from "./parts";

interface Props {
  client: OperatorClient;
  name: string;
  seat: Seat;
  accounts: Config["accounts"];
  onChanged: () => void;
  onWatch: (room: string) => void;
}

export function SeatCard({ client, name, seat, accounts, onChanged, onWatch }: Props) {
  const task = useTask();
  const [choice, setChoice] = useState<string>();
  const [restarted, setRestarted] = useState(false);
  const isBrain = name === "helix";
  const stopped = seat.state === "stopped";
  const terminal =
    seat.conversations.find((c) => c.blocked_by !== null) ??
    seat.conversations.find((c) => c.terminal);

  const perform = (action: "seat.restart" | "seat.stop" | "seat.start") =>
    task.run(async () => {
      setRestarted(false);
      await client.perform(action, { seat: name });
      setRestarted(action === "seat.restart");
      onChanged();
    });

  return (
    <section className="hx-card hx-seat" aria-label={name} aria-busy={task.busy}>
      <header>
        <Avatar name={name} kind="seat" />
        <h3>{name}</h3>
        {terminal && (
          <IconButton
            icon={SquareTerminal}
            label="Watch its terminal"
            onClick={() => onWatch(terminal.room)}
          />
        )}
        <State state={seat.state} />
      </header>
      <Facts
        facts={{
          [isBrain ? "Brain" : "Account"]: seat.account,
          Provider: seat.provider,
          Mailbox: seat.mailbox,
          Model: seat.model ?? "default",
          Tools: seat.tools,
        }}
      />
      {seat.note && (
        <p className="hx-note">
          <Sentence text={seat.note} />
        </p>
      )}
      <Problem text={task.problem} />
      <footer>
        <button
          className="hx-button"
          onClick={() => perform("seat.restart")}
          onBlur={() => setRestarted(false)}
        >
          <RotateCw /> <span aria-live="polite">{restarted ? "Restarted" : "Restart"}</span>
        </button>
        <button className="hx-button" onClick={() => perform(stopped ? "seat.start" : "seat.stop")}>
          {stopped ? <Play /> : <Square />} {stopped ? "Start" : "Stop"}
        </button>
        <button className="hx-button" onClick={() => setChoice(seat.account ?? "")}>
          <ArrowLeftRight /> {isBrain ? "Choose brain" : "Switch account"}
        </button>
      </footer>
      {choice !== undefined && (
        <FormDialog
          title={isBrain ? "Choose Helix’s brain" : `Switch ${name}’s account`}
          verb="Switch"
          disabled={choice === seat.account}
          onSubmit={() =>
            client.perform("seat.switch", { seat: name, account: choice }).then(onChanged)
          }
          onClose={() => setChoice(undefined)}
        >
          <p>@{name} will answer from this account, and keeps each room’s history.</p>
          <fieldset className="hx-choices">
            <legend>Account</legend>
            {Object.entries(accounts).map(([account, { provider, model }]) => (
              <label key={account} className="hx-choice">
                <input
                  type="radio"
                  name="account"
                  value={account}
                  checked={account === choice}
                  onChange={() => setChoice(account)}
                />
                {account}{" "}
                <span className="hx-muted">{[provider, model].filter(Boolean).join(" · ")}</span>
              </label>
            ))}
          </fieldset>
          <p className="hx-note">
            Accounts are listed in <code>helix.toml</code>, and <code>helix seat add</code> makes
            one.
          </p>
        </FormDialog>
      )}
    </section>
  );
}
