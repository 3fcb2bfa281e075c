import { useState } from "react";

import { Problem, Sentence } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import type { PanelProps } from "./panel";
import { Empty, Moment, Section, State, Table } from "./parts";
import { TraceView } from "./TraceView";
import { useReport } from "./useReport";

const STOPPABLE = ["queued", "delivering", "delivered"];
const RETRIABLE = ["stopped", "failed"];

export function TurnsPanel(props: PanelProps) {
  const {
    client,
    path: [, post],
    onNavigate,
  } = props;
  if (!post) return <TurnList {...props} />;
  return <TraceView key={post} client={client} post={post} onBack={() => onNavigate("turns")} />;
}

function TurnList({ client, onNavigate }: PanelProps) {
  const [finished, setFinished] = useState(true);
  const { data: turns, problem, refresh } = useReport(client, "turn.list", { finished });
  const task = useTask();
  const perform = (action: "turn.stop" | "turn.retry", turn: number) =>
    task.run(() => client.perform(action, { turn }).then(refresh));
  return (
    <Section
      title="Turns"
      hint="A turn is one seat’s work on one message. The latest are first."
      aside={
        <label className="hx-choice">
          <input type="checkbox" checked={!finished} onChange={() => setFinished(!finished)} />
          Unfinished only
        </label>
      }
    >
      <Problem text={task.problem ?? problem} />
      {turns?.length === 0 && <Empty>No turns.</Empty>}
      {turns && turns.length > 0 && (
        <Table columns={["Turn", "Seat", "State", "Room", "Asked by", "Queued", ""]}>
          {turns.toReversed().map((turn) => (
            <tr key={turn.id}>
              <td className="hx-muted">{turn.id}</td>
              <th scope="row">{turn.seat}</th>
              <td>
                <State state={turn.state} />
                {turn.reason && RETRIABLE.includes(turn.state) && (
                  <small className="hx-reason">
                    <Sentence text={turn.reason} />
                  </small>
                )}
              </td>
              <td>{turn.room}</td>
              <td>{turn.asker}</td>
              <td>
                <Moment at={turn.queued_at} />
              </td>
              <td className="hx-cell-actions">
                {STOPPABLE.includes(turn.state) && (
                  <button className="hx-button" onClick={() => perform("turn.stop", turn.id)}>
                    Stop
                  </button>
                )}
                {RETRIABLE.includes(turn.state) && (
                  <button className="hx-button" onClick={() => perform("turn.retry", turn.id)}>
                    Retry
                  </button>
                )}
                <button className="hx-button" onClick={() => onNavigate("turns", turn.post)}>
                  Trace
                </button>
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}
