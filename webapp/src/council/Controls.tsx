import {
  CircleSlash,
  ClipboardList,
  ListChecks,
  MessageSquareOff,
  Pause,
  Play,
  RotateCcw,
  UserMinus,
  UserPlus,
} from "lucide-react";
import { useState } from "react";

import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import {
  AddDialog,
  CancelDialog,
  CloseCommentsDialog,
  RemoveDialog,
  ReopenDialog,
  StartOrdersDialog,
  type Steering,
} from "./dialogs";
import { isSitting } from "./phases";

const DIALOGS = {
  add: AddDialog,
  cancel: CancelDialog,
  closeComments: CloseCommentsDialog,
  reopen: ReopenDialog,
  startOrders: StartOrdersDialog,
};

/** Offers only the directives that the council's phase admits. */
export function Controls(steering: Steering) {
  const { client, council, onDone } = steering;
  const [asking, setAsking] = useState<keyof typeof DIALOGS>();
  const task = useTask();
  const perform = (action: "council.pause" | "council.resume" | "council.plan") => {
    if (!task.busy) task.run(() => client.perform(action, { council: council.id }).then(onDone));
  };

  const sitting = isSitting(council);
  const paused = council.phase === "paused";
  const agreed = council.phase === "agreed";
  const lacksPlan = council.goal === "outcome" ? agreed : !sitting && !agreed;
  const Asking = asking && DIALOGS[asking];
  return (
    <>
      <div className="hx-row" role="group" aria-label="Steering">
        {sitting && (
          <button
            className="hx-button"
            onClick={() => perform(paused ? "council.resume" : "council.pause")}
          >
            {paused ? <Play /> : <Pause />} {paused ? "Resume" : "Pause"}
          </button>
        )}
        {lacksPlan && (
          <button className="hx-button" data-tone="primary" onClick={() => perform("council.plan")}>
            <ListChecks /> Make a plan
          </button>
        )}
        {agreed && council.goal === "plan" && (
          <button
            className="hx-button"
            data-tone="primary"
            onClick={() => setAsking("startOrders")}
          >
            <ClipboardList /> Start the orders
          </button>
        )}
        {!sitting && (
          <button className="hx-button" onClick={() => setAsking("reopen")}>
            <RotateCcw /> Reopen
          </button>
        )}
        {!agreed && (
          <button className="hx-button" onClick={() => setAsking("add")}>
            <UserPlus /> Add a seat
          </button>
        )}
        {sitting && council.takes_comments && (
          <button className="hx-button" onClick={() => setAsking("closeComments")}>
            <MessageSquareOff /> Close comments
          </button>
        )}
        {sitting && (
          <button className="hx-button" onClick={() => setAsking("cancel")}>
            <CircleSlash /> Cancel the council
          </button>
        )}
      </div>
      <Problem text={task.problem} />
      {Asking && <Asking {...steering} onClose={() => setAsking(undefined)} />}
    </>
  );
}

export function RemoveSeat(props: Steering & { seat: string }) {
  const [asking, setAsking] = useState(false);
  if (props.council.seats.length === 1) return null;
  return (
    <>
      <IconButton icon={UserMinus} label={`Remove ${props.seat}`} onClick={() => setAsking(true)} />
      {asking && <RemoveDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}
