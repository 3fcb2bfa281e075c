import "../ui/ui.css";
import "./builder.css";

import { useState } from "react";

import { FormDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { TextAreaField } from "../ui/TextAreaField";
import { useRooms } from "./choices";
import type { Council, CouncilClient, Limits, Roles } from "./client";
import { DocumentsField, LimitsField, RoomField, SeatsField } from "./fields";

interface Props {
  client: CouncilClient;
  /** The channel's id. Without one, the operator chooses. */
  room?: string;
  question?: string;
  /** Those to start with. Any that is not in the room is left out. */
  seats?: string[];
  onOpened: (council: Council) => void;
  onClose: () => void;
}

export default function CouncilBuilder({ client, onOpened, onClose, ...given }: Props) {
  const { data: rooms, problem } = useRooms(client);
  const [roomId, setRoomId] = useState(given.room);
  const [question, setQuestion] = useState(given.question ?? "");
  const [chosen, setChosen] = useState(given.seats ?? []);
  const [roles, setRoles] = useState<ReadonlyMap<string, string>>(new Map());
  const [documents, setDocuments] = useState<string[]>([]);
  const [limits, setLimits] = useState<Partial<Limits>>({});

  const roomy = rooms?.filter(({ seats }) => seats.length > 1) ?? [];
  const room = roomId ? roomy.find(({ id }) => id === roomId) : roomy[0];

  async function open() {
    if (!room) return;
    const present = room.seats.filter((seat) => chosen.includes(seat));
    const seats: Roles = Object.fromEntries(present.map((seat) => [seat, roles.get(seat) ?? ""]));
    const opening = { room: room.id, question, seats, documents, ...limits };
    onOpened(await client.perform("council.open", opening));
  }

  return (
    <FormDialog
      title="New council"
      verb="Open the council"
      className="hx-builder"
      disabled={!room}
      onSubmit={open}
      onClose={onClose}
    >
      <p className="hx-note">
        The seats work at once, until all agree with one version of an outcome.
      </p>
      <TextAreaField label="Question" value={question} onChange={setQuestion} />
      <Problem text={problem} />
      {rooms && !room && (
        <Problem text="a council needs a room with two seats or more; add them to a channel first" />
      )}
      {room && (
        <>
          {!given.room && (
            <RoomField
              rooms={roomy}
              room={room}
              onChange={(id) => {
                setRoomId(id);
                setDocuments([]);
              }}
            />
          )}
          <SeatsField
            seats={room.seats}
            chosen={chosen}
            roles={roles}
            onChoose={(seats) => {
              setRoomId(room.id); // or a new room could become the first, and take its place
              setChosen(seats);
            }}
            onRole={(seat, role) => setRoles(new Map(roles).set(seat, role))}
          />
          <DocumentsField
            key={room.id}
            client={client}
            room={room.id}
            chosen={documents}
            onChoose={setDocuments}
          />
          <LimitsField client={client} limits={limits} onChange={setLimits} />
        </>
      )}
    </FormDialog>
  );
}
