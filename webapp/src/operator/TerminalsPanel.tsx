import { lazy, Suspense } from "react";

import { Avatar } from "../ui/Avatar";
import { Boundary } from "../ui/Boundary";
import { Problem } from "../ui/Problem";
import type { PanelProps } from "./panel";
import { Empty, Section } from "./parts";
import { useReport } from "./useReport";

const LiveTerminal = lazy(() => import("./LiveTerminal"));

export function TerminalsPanel({ client, path: [, seat, room], onNavigate }: PanelProps) {
  const { data: status, problem } = useReport(client, "status", {});
  const open = Object.entries(status?.seats ?? {}).flatMap(([seat, { conversations }]) =>
    conversations.filter(({ terminal }) => terminal).map(({ room }) => ({ seat, room })),
  );
  return (
    <Section
      title="Terminals"
      hint="A seat on a vendor’s program has one for each room that it is active in."
    >
      <Problem text={problem} />
      {status && !open.length && !seat && (
        <Empty>No terminal is open. A mention of such a seat opens one.</Empty>
      )}
      <div className="hx-row">
        {open.map((each) => (
          <button
            key={`${each.seat}/${each.room}`}
            className="hx-button"
            aria-pressed={each.seat === seat && each.room === room}
            onClick={() => onNavigate("terminals", each.seat, each.room)}
          >
            <Avatar name={each.seat} kind="seat" small /> {each.seat} in {each.room}
          </button>
        ))}
      </div>
      {seat && room && (
        <Boundary>
          <Suspense fallback={null}>
            <LiveTerminal key={`${seat}/${room}`} client={client} seat={seat} room={room} />
          </Suspense>
        </Boundary>
      )}
    </Section>
  );
}
