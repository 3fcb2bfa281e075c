import { Problem } from "../ui/Problem";
import { SELDOM_MS } from "../ui/usePolled";
import { Decisions } from "./Decisions";
import type { PanelProps } from "./panel";
import { Facts, Section, State } from "./parts";
import { problemsIn } from "./problems";
import { SeatCard } from "./SeatCard";
import { useReport } from "./useReport";

export function OverviewPanel({ client, onNavigate }: PanelProps) {
  const { data: status, problem, refresh } = useReport(client, "status", {});
  const settings = useReport(client, "settings", {}, SELDOM_MS);
  if (!status) return <Problem text={problem} />;
  const { database, confinement, terminals, chat } = status;
  return (
    <>
      <Decisions client={client} />
      <Section
        title="Daemon"
        aside={<State state={status.healthy && !problem ? "healthy" : "needs attention"} />}
      >
        <Problem text={problem} />
        {problemsIn(status).map((text) => (
          <Problem key={text} text={text} />
        ))}
        <div className="hx-card hx-summary">
          <Facts
            facts={{
              Database: database.connected ? (database.embedded ? "Embedded" : "External") : "Down",
              Confinement: confinement.active ? "On" : "Off",
              Terminals: `${terminals.open} of ${terminals.limit}`,
              "Unsent posts": chat.unsent,
            }}
          />
        </div>
      </Section>
      <Section
        title="Seats"
        hint={
          <>
            Add another with <code>helix seat add claude</code>, or codex or gemini.
          </>
        }
      >
        <div className="hx-cards">
          {Object.entries(status.seats).map(([name, seat]) => (
            <SeatCard
              key={name}
              client={client}
              name={name}
              seat={seat}
              accounts={settings.data?.config.accounts ?? {}}
              onChanged={refresh}
              onWatch={(room) => onNavigate("terminals", name, room)}
            />
          ))}
        </div>
      </Section>
    </>
  );
}
