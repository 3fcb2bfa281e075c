import { useState } from "react";

import { go } from "../session/route";
import { FormDialog } from "../ui/Dialog";
import { toggled } from "../ui/toggled";
import { chat } from "./chat";
import { type Room, useRoom } from "./directory";
import type { Channel, User } from "./types";
import { UserLabel } from "./UserLabel";

export function NewChannelDialog({ onClose }: { onClose: () => void }) {
  const room = useRoom();
  const [name, setName] = useState("");
  const [isPrivate, setPrivate] = useState(false);
  const [members, setMembers] = useState(room.names.has("helix") ? ["helix"] : []);
  const create = async () =>
    enter(room, await chat.createChannel({ name, private: isPrivate, members }));
  return (
    <FormDialog title="New channel" verb="Create" onSubmit={create} onClose={onClose}>
      <label className="hx-field">
        Name
        <input
          className="hx-input"
          required
          placeholder="release-planning"
          autoCapitalize="none"
          value={name}
          onChange={(event) => setName(event.target.value.toLowerCase().replaceAll(" ", "-"))}
        />
      </label>
      <label className="hx-choice">
        <input type="checkbox" checked={isPrivate} onChange={() => setPrivate(!isPrivate)} />
        Private <span className="hx-muted">Only its members can see it</span>
      </label>
      <UserPicker
        legend={isPrivate ? "Members" : "Seats"}
        offers={(user) => isPrivate || user.kind === "seat"}
        chosen={members}
        onChange={setMembers}
      />
    </FormDialog>
  );
}

export function NewMessageDialog({ onClose }: { onClose: () => void }) {
  const room = useRoom();
  const [members, setMembers] = useState<string[]>([]);
  const open = async () => enter(room, await chat.openDirect(members));
  return (
    <FormDialog
      title="New direct message"
      verb="Open"
      disabled={!members.length}
      onSubmit={open}
      onClose={onClose}
    >
      <UserPicker
        legend="Choose one, or several for a group"
        chosen={members}
        onChange={setMembers}
      />
    </FormDialog>
  );
}

async function enter(room: Room, channel: Channel) {
  await room.refresh();
  go("channel", channel.id);
}

interface PickerProps {
  legend: string;
  offers?: (user: User) => boolean;
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

function UserPicker({ legend, offers = () => true, chosen, onChange }: PickerProps) {
  const { users, me } = useRoom();
  return (
    <fieldset className="hx-choices">
      <legend>{legend}</legend>
      {users
        .filter((user) => user.name !== me.name && offers(user))
        .map((user) => (
          <label key={user.name} className="hx-choice">
            <input
              type="checkbox"
              checked={chosen.includes(user.name)}
              onChange={() => onChange(toggled(chosen, user.name))}
            />
            <UserLabel user={user} />
          </label>
        ))}
    </fieldset>
  );
}
