/** What the server sends. Times are milliseconds since the epoch. */

import type { TreeNode } from "../tree/nodes";

export interface User {
  name: string;
  kind: "person" | "seat";
}

export interface Channel {
  id: string;
  kind: "channel" | "direct" | "group";
  name: string;
  private: boolean;
  archived: boolean;
  /** Every person is in a public channel without being listed. */
  members: string[];
  unaddressed: "helix" | "thread" | "nobody";
  /** Who stands for `helix` there: the choice of its project, if it has one. */
  default_seat: string;
  last_post_at: number;
  read_at: number;
}

export interface Directory {
  me: { name: string; operator: boolean };
  users: User[];
  channels: Channel[];
  tree: TreeNode[];
  limits: { post_length: number; file_bytes: number; files: number };
  mattermost: string | null;
}

export interface StoredFile {
  id: string;
  name: string;
  size: number;
}

export interface Post {
  id: string;
  channel: string;
  thread: string | null;
  author: { name: string; kind: User["kind"] | "system" };
  text: string;
  /** Of a seat's post: the message, seat, topic and part, between colons. */
  key: string | null;
  created_at: number;
  edited_at: number;
  /** Rises with every change. */
  changed_at: number;
  deleted: boolean;
  files: StoredFile[];
  reactions: { emoji: string; user: string }[];
  replies: number;
  last_reply_at: number | null;
}

export type LiveEvent =
  | { type: "ready" }
  | { type: "changed" }
  | { type: "tree" }
  | { type: "post"; post: Post }
  | { type: "typing"; channel: string; thread: string | null; user: string };

/** Where a post goes: a channel's top level, or one of its threads. */
export interface Place {
  channel: string;
  thread: string | null;
}
