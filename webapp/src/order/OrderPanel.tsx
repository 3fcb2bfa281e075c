import "../ui/ui.css";
import "./order.css";

import { useCallback, useEffect } from "react";

import { Diff } from "../diff/Diff";
import { Part } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { NEVER_MS, OFTEN_MS, usePolled } from "../ui/usePolled";
import type { Order, OrderClient } from "./client";
import { Controls } from "./Controls";
import { Phases, short } from "./Phases";
import { Status } from "./Status";

interface Props {
  client: OrderClient;
  /** The panel is keyed by it. */
  id: number;
  /** Whether to offer the controls. The daemon checks each use of them itself. */
  steers: boolean;
}

export default function OrderPanel({ client, id, steers }: Props) {
  const show = useCallback(() => client.show(id), [client, id]);
  const diff = useCallback(() => client.diff(id), [client, id]);
  const { data: order, problem, refresh } = usePolled(show, OFTEN_MS);
  const { data: changes, problem: unread, refresh: readAgain } = usePolled(diff, NEVER_MS);
  const isStale = order && changes && order.commit !== changes.commit;
  useEffect(() => {
    if (isStale) readAgain();
  }, [isStale, order, readAgain]);

  if (!order) return <Problem text={problem} />;
  return (
    <div className="hx hx-parts hx-order">
      <Problem text={problem && `this may be out of date: ${problem}`} />
      <p role="status">
        <Status of={order.state} /> {standing(order)}
      </p>
      {steers && (
        <Controls client={client} order={order} shown={changes?.commit} onDone={refresh} />
      )}
      <Part title="Request" aside={`from ${order.by}`}>
        <client.Markdown text={order.request} />
      </Part>
      <Part title="Phases">
        <Phases client={client} order={order} />
      </Part>
      <Part title="Changes" aside={changes?.commit && short(changes.commit)}>
        <Problem text={unread} />
        {changes?.cut && <p>The patch is too long to show whole: {changes.summary}.</p>}
        {changes?.patch ? (
          <Diff key={changes.commit} patch={changes.patch} />
        ) : (
          <p className="hx-muted">{changes ? "None yet." : "Reading…"}</p>
        )}
      </Part>
    </div>
  );
}

function standing({ state, reason, after, doubts, pushed, undone }: Order): string {
  const notes = undone.map(({ by, step }) => `${by} undid ${step ? `step ${step}` : "it"}.`);
  if (pushed) notes.push(`${pushed.branch} was pushed.`);
  if (state === "waiting" && after.length) return `For order ${after.join(", ")}.`;
  if (state === "ready" || state === "held")
    notes.unshift("Nothing is merged.", ...doubts.map((doubt) => `Mind that ${doubt}.`));
  return reason || notes.join(" ");
}
