import { GitMerge, PencilLine, Play, Square, Upload } from "lucide-react";
import { useState } from "react";

import { FormDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { TextAreaField } from "../ui/TextAreaField";
import { useTask } from "../ui/useTask";
import type { Order, OrderClient } from "./client";
import { short } from "./Phases";

interface Props {
  client: OrderClient;
  order: Order;
  /** The commit whose changes are on show. No other is merged or pushed. */
  shown?: string | null;
  onDone: () => void;
}

type Asking = "revise" | { verb: "Merge" | "Push"; commit: string };

const RESUMABLE = ["reviewer", "security", "performance"];

/** Offers only what the order's state admits. */
export function Controls(props: Props) {
  const { client, order, shown, onDone } = props;
  const [asking, setAsking] = useState<Asking>();
  const task = useTask();
  const direct = (action: "order.stop" | "order.resume") => {
    if (!task.busy) task.run(() => client.perform(action, { order: order.id }).then(onDone));
  };
  const is = (...states: Order["state"][]) => states.includes(order.state);
  const lacksAnExamination = order.phases.some(
    ({ name, status }) => RESUMABLE.includes(name) && status === "not run",
  );
  const onClose = () => setAsking(undefined);
  return (
    <>
      <div className="hx-row" role="group" aria-label="Steering">
        {shown && is("ready", "held") && (
          <button
            className="hx-button"
            data-tone={order.doubts.length ? undefined : "primary"}
            onClick={() => setAsking({ verb: "Merge", commit: shown })}
          >
            <GitMerge /> Merge
          </button>
        )}
        {shown && is("ready", "held", "merged") && (
          <button className="hx-button" onClick={() => setAsking({ verb: "Push", commit: shown })}>
            <Upload /> Push
          </button>
        )}
        {is("waiting", "running") && (
          <button className="hx-button" onClick={() => direct("order.stop")}>
            <Square /> Stop
          </button>
        )}
        {(is("held", "failed", "stopped") || (is("ready") && lacksAnExamination)) && (
          <button className="hx-button" onClick={() => direct("order.resume")}>
            <Play /> Resume
          </button>
        )}
        {!is("waiting", "running", "merged") && (
          <button className="hx-button" onClick={() => setAsking("revise")}>
            <PencilLine /> Revise
          </button>
        )}
      </div>
      <Problem text={task.problem} />
      {asking === "revise" && <ReviseDialog {...props} onClose={onClose} />}
      {typeof asking === "object" && <ReleaseDialog {...props} {...asking} onClose={onClose} />}
    </>
  );
}

type DialogProps = Props & { onClose: () => void };

function ReleaseDialog(props: DialogProps & Exclude<Asking, string>) {
  const { client, order, verb, commit, onDone, onClose } = props;
  const isMerged = order.state === "merged";
  const [doubts] = useState(isMerged ? [] : order.doubts); // only those read are overruled
  const anyway = doubts.length > 0;
  const action = verb === "Merge" ? "order.merge" : "order.push";
  return (
    <FormDialog
      title={`${verb} order ${order.id}?`}
      verb={anyway ? `${verb} anyway` : verb}
      danger={anyway}
      onSubmit={() => client.perform(action, { order: order.id, commit, anyway }).then(onDone)}
      onClose={onClose}
    >
      <p>
        {isMerged
          ? "The main branch goes to the project’s repository, with all that is merged into it."
          : verb === "Merge"
            ? `${short(commit)} goes into Helix’s copy of the main branch. Nothing is pushed.`
            : `${short(commit)} goes to the project’s repository, as ${order.branch}.`}
      </p>
      {anyway && <Problem text={doubts.join(", and ")} />}
    </FormDialog>
  );
}

function ReviseDialog({ client, order, onDone, onClose }: DialogProps) {
  const [request, setRequest] = useState("");
  return (
    <FormDialog
      title={`Revise order ${order.id}`}
      verb="Send back"
      onSubmit={() => client.perform("order.revise", { order: order.id, request }).then(onDone)}
      onClose={onClose}
    >
      <TextAreaField label="What the Engineer is to do" value={request} onChange={setRequest} />
    </FormDialog>
  );
}
