import type { TreeNode } from "../tree/nodes";
import type { Channel, Directory, Post, User } from "./types";

export function othersIn(channel: Channel, { me }: Directory): string[] {
  const others = channel.members.filter((name) => name !== me.name);
  return others.length ? others : [me.name];
}

export function titleOf(channel: Channel, directory: Directory): string {
  return channel.kind === "channel" ? channel.name : othersIn(channel, directory).join(", ");
}

export function isOpenTo(channel: Channel, user: User): boolean {
  return channel.kind === "channel" && !channel.private && user.kind === "person";
}

export function isIn(channel: Channel, user: User): boolean {
  return isOpenTo(channel, user) || channel.members.includes(user.name);
}

export function isUnread(channel: Channel): boolean {
  return !channel.archived && channel.last_post_at > channel.read_at;
}

/** The tree without its archived channels. */
export function activeTree({ tree, channels }: Directory): TreeNode[] {
  const active = new Set(channels.filter(({ archived }) => !archived).map(({ id }) => id));
  return tree.map((node) => ({
    ...node,
    channels: node.channels.filter(({ id }) => active.has(id)),
  }));
}

/** The server's own word, such as that somebody has joined. */
export function isNote(post: Post): boolean {
  return post.author.kind === "system";
}

/** The seat that answers a top-level message that mentions nobody. */
export function listenerIn(channel: Channel, { users }: Directory): string | undefined {
  const seats = users.filter((user) => user.kind === "seat" && isIn(channel, user));
  if (channel.kind === "direct") return seats[0]?.name;
  return channel.unaddressed === "helix"
    ? seats.find((seat) => seat.name === channel.default_seat)?.name
    : undefined;
}
