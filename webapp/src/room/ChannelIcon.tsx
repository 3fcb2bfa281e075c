import { Hash, Lock, Users } from "lucide-react";

import { Avatar } from "../ui/Avatar";
import { titleOf } from "./channels";
import { useRoom } from "./directory";
import type { Channel } from "./types";

export function ChannelIcon({ channel }: { channel: Channel }) {
  const room = useRoom();
  if (channel.kind === "group") return <Users />;
  if (channel.kind === "channel") return channel.private ? <Lock aria-label="private" /> : <Hash />;
  const name = titleOf(channel, room);
  return (
    <Avatar
      name={name}
      kind={room.users.find((user) => user.name === name)?.kind ?? "person"}
      small
    />
  );
}
