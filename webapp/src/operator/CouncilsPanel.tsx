import { ArrowLeft, MessagesSquare, Plus } from "lucide-react";
import { lazy, Suspense, useState } from "react";

import type { ListedCouncil } from "../council/client";
import { PhaseBadge } from "../council/phases";
import { Problem } from "../ui/Problem";
import type { PanelProps } from "./panel";
import { Empty, Section, Table } from "./parts";
import { useReport } from "./useReport";

const CouncilBuilder = lazy(() => import("../council/CouncilBuilder"));
const CouncilPanel = lazy(() => import("../council/CouncilPanel"));

export function CouncilsPanel({ client, councils, threads, path, onNavigate }: PanelProps) {
  const { data: listed, problem } = useReport(client, "council.list", {});
  const [building, setBuilding] = useState(false);
  const show = ({ id }: ListedCouncil) => onNavigate("councils", String(id));

  const id = Number(path[1]);
  if (id) {
    const council = listed?.find((each) => each.id === id);
    return (
      <Section
        title={`Council ${id}`}
        hint={council && `In ${council.room}`}
        aside={
          <div className="hx-row">
            {council && threads.has(council) && (
              <button className="hx-button" onClick={() => threads.open(council)}>
                <MessagesSquare /> Thread
              </button>
            )}
            <button className="hx-button" onClick={() => onNavigate("councils")}>
              <ArrowLeft /> All councils
            </button>
          </div>
        }
      >
        <Suspense fallback={null}>
          <CouncilPanel key={id} client={councils} id={id} steers />
        </Suspense>
      </Section>
    );
  }

  return (
    <Section
      title="Councils"
      hint="Several seats on one question, until all agree. The latest are first."
      aside={
        <button className="hx-button" data-tone="primary" onClick={() => setBuilding(true)}>
          <Plus /> New council
        </button>
      }
    >
      <Problem text={problem} />
      {listed?.length === 0 && <Empty>No councils yet.</Empty>}
      {listed && listed.length > 0 && (
        <Table columns={["Council", "State", "Room", "Question", ""]}>
          {listed.toReversed().map((council) => (
            <tr key={council.id}>
              <th scope="row">{council.id}</th>
              <td>
                <PhaseBadge phase={council.phase} />
              </td>
              <td>{council.room}</td>
              <td className="hx-cell-text">{council.question}</td>
              <td className="hx-cell-actions">
                <button className="hx-button" onClick={() => show(council)}>
                  Show
                </button>
              </td>
            </tr>
          ))}
        </Table>
      )}
      {building && (
        <Suspense fallback={null}>
          <CouncilBuilder
            client={councils}
            onOpened={(council) => (threads.has(council) ? threads.open(council) : show(council))}
            onClose={() => setBuilding(false)}
          />
        </Suspense>
      )}
    </Section>
  );
}
