import { Problem } from "../ui/Problem";
import type { PanelProps } from "./panel";
import { Empty, Moment, Section, Table } from "./parts";
import { useReport } from "./useReport";

const SHOWN = 200;

export function EventsPanel({ client }: PanelProps) {
  const { data: events, problem } = useReport(client, "events", { limit: SHOWN });
  return (
    <Section title="Events" hint={`The journal’s last ${SHOWN}, latest first.`}>
      <Problem text={problem} />
      {events?.length === 0 && <Empty>No events.</Empty>}
      {events && events.length > 0 && (
        <Table columns={["Time", "Event", "Subject", "Detail"]}>
          {events.toReversed().map(({ id, at, kind, subject, detail }) => (
            <tr key={id}>
              <td>
                <Moment at={at} />
              </td>
              <th scope="row">{kind}</th>
              <td>{subject}</td>
              <td className="hx-cell-text">{detail}</td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}
