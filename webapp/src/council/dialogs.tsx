/** The directives that need more words, or a second thought. */

import { useState } from "react";

import { FormDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { TextAreaField } from "../ui/TextAreaField";
import { useRooms } from "./choices";
import type { Council, CouncilClient } from "./client";

export interface Steering {
  client: CouncilClient;
  council: Council;
  onDone: () => void;
}

type Props = Steering & { onClose: () => void };

export function CancelDialog({ client, council, onDone, onClose }: Props) {
  return (
    <FormDialog
      title={`Cancel council ${council.id}?`}
      verb="End it"
      dismissal="Keep it"
      danger
      onSubmit={() => client.perform("council.cancel", { council: council.id }).then(onDone)}
      onClose={onClose}
    >
      <p>The seats stop, and it ends without agreement. You can reopen it later.</p>
    </FormDialog>
  );
}

export function CloseCommentsDialog({ client, council, onDone, onClose }: Props) {
  return (
    <FormDialog
      title="Close comments?"
      verb="Close comments"
      onSubmit={() =>
        client.perform("council.close_comments", { council: council.id }).then(onDone)
      }
      onClose={onClose}
    >
      <p>For the rest of this sitting, messages in the thread do not reach the council.</p>
    </FormDialog>
  );
}

export function RemoveDialog({ client, council, seat, onDone, onClose }: Props & { seat: string }) {
  return (
    <FormDialog
      title={`Remove ${seat}?`}
      verb="Remove"
      danger
      onSubmit={() => client.perform("council.remove", { council: council.id, seat }).then(onDone)}
      onClose={onClose}
    >
      <p>
        The others can then agree without it. Its challenges stop blocking, and are listed as
        unresolved.
      </p>
    </FormDialog>
  );
}

export function AddDialog({ client, council, onDone, onClose }: Props) {
  const { data: rooms, problem } = useRooms(client);
  const [chosen, setChosen] = useState<string>();
  const [role, setRole] = useState("");
  const inRoom = rooms?.find(({ id }) => id === council.channel)?.seats ?? [];
  const free = inRoom.filter((seat) => council.seats.every(({ name }) => name !== seat));
  const seat = free.find((name) => name === chosen) ?? free[0] ?? "";
  return (
    <FormDialog
      title="Add a seat"
      verb="Add"
      disabled={!seat}
      onSubmit={() =>
        client.perform("council.add", { council: council.id, seat, role }).then(onDone)
      }
      onClose={onClose}
    >
      <label className="hx-field">
        Seat
        <select className="hx-input" value={seat} onChange={(e) => setChosen(e.target.value)}>
          {free.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {rooms && !seat && (
        <p className="hx-note">
          Every seat in the room is on the council. Add one to the room first.
        </p>
      )}
      <label className="hx-field">
        Role
        <input
          className="hx-input"
          placeholder="If you like"
          value={role}
          onChange={(event) => setRole(event.target.value)}
        />
      </label>
      <Problem text={problem} />
    </FormDialog>
  );
}

export function StartOrdersDialog({ client, council, onDone, onClose }: Props) {
  return (
    <FormDialog
      title="Carry out the plan?"
      verb="Start"
      onSubmit={() => client.perform("order.start", { council: council.id }).then(onDone)}
      onClose={onClose}
    >
      <p>Each step becomes a work order in this channel’s project. None is merged by itself.</p>
    </FormDialog>
  );
}

export function ReopenDialog({ client, council, onDone, onClose }: Props) {
  const [question, setQuestion] = useState("");
  return (
    <FormDialog
      title={`Reopen council ${council.id}`}
      verb="Reopen"
      onSubmit={() =>
        client.perform("council.reopen", { council: council.id, question }).then(onDone)
      }
      onClose={onClose}
    >
      <TextAreaField label="Follow-up" value={question} onChange={setQuestion} />
      <p className="hx-note">The seats carry on with fresh limits, and must all agree again.</p>
    </FormDialog>
  );
}
