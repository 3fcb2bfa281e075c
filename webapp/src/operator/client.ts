import type { ListedCouncil, Room } from "../council/client";
import type { ListedOrder } from "../order/client";
import type { None, Perform } from "../ui/actions";
import type { WorkspaceActions } from "./workspaces/client";

/** All that the operator's components need from the page that hosts them. */
export interface OperatorClient {
  perform: Perform<Actions>;
  openTerminal(
    target: { seat: string; room: string; typing: boolean },
    onPicture: (picture: Picture) => void,
    onEnd: (reason: string) => void,
  ): { press: (keys: string) => void; close: () => void };
}

/** The control socket's actions. */
export interface Actions extends WorkspaceActions {
  status(args: None): Status;
  tree(args: None): TreeNode;
  events(args: { limit: number }): (JournalEvent & { id: number })[];
  trace(args: { post: string }): Trace;
  usage(args: { by: Facet; days: number; daily: true }): Usage;
  reload(args: None): { changed: string[] };
  "seat.restart"(args: { seat: string }): unknown;
  "seat.stop"(args: { seat: string }): unknown;
  "seat.start"(args: { seat: string }): unknown;
  "seat.switch"(args: { seat: string; account: string }): unknown;
  "turn.list"(args: { finished: boolean }): Turn[];
  "turn.retry"(args: { turn: number }): unknown;
  "turn.stop"(args: { turn: number }): unknown;
  "request.list"(args: None): Approval[];
  "request.answer"(args: { code: string; verdict: Verdict }): unknown;
  settings(args: None): { file: string; config: Config };
  "settings.change"(args: { key: string[]; value: string | number | null }): unknown;
  "person.list"(args: None): Person[];
  "person.invite"(args: { name: string }): { name: string; link: string };
  "person.remove"(args: { name: string }): unknown;
  "room.list"(args: None): Room[];
  "council.list"(args: None): ListedCouncil[];
  "order.list"(args: None): ListedOrder[];
  "order.start"(args: { project: string; room: string; request: string }): ListedOrder[];
}

export interface Status {
  healthy: boolean;
  disk_full: boolean;
  database: { embedded: boolean; connected: boolean; problem: string | null };
  chat: { unsent: number | null; set_aside: number | null; failing_rooms: Record<string, string> };
  confinement: { active: boolean; problem: string | null };
  terminals: { open: number; limit: number };
  seats: Record<string, Seat>;
}

export interface Seat {
  state: string;
  reason: string | null;
  account: string | null;
  provider: string | null;
  model: string | null;
  /** Such as that its model is still being downloaded. */
  note: string | null;
  tools: string;
  mailbox: number | null;
  connected: boolean;
  connection_problem: string | null;
  conversations: { room: string; terminal: boolean; blocked_by: string | null }[];
}

export interface TreeNode {
  name: string;
  state: string;
  details: Record<string, string | number | boolean | string[] | null>;
  children: TreeNode[];
  restarts: number;
  last_exit: string | null;
}

export interface JournalEvent {
  at: string;
  kind: string;
  subject: string;
  detail: string;
}

export interface Turn {
  id: number;
  seat: string;
  room: string;
  post: string;
  asker: string;
  state: string;
  reason: string | null;
  queued_at: string;
}

export interface Trace {
  room: string;
  author: string;
  text: string;
  deleted: boolean;
  routing: string;
  posted_at: string;
  captured_at: string;
  turns: (Pick<Turn, "id" | "seat" | "state" | "reason" | "queued_at"> & {
    why: string;
    attempts: Attempt[];
    events: JournalEvent[];
  })[];
  replies: {
    seat: string;
    post: string | null;
    text: string;
    refusal: string | null;
    queued_at: string;
    settled_at: string | null;
  }[];
}

export interface Attempt {
  account: string;
  prompt: string;
  began_at: string;
  delivered_at: string | null;
  ended_at: string | null;
  ending: string | null;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
}

export type Approval = Record<"code" | "seat" | "room" | "asker" | "kind" | "detail", string>;
export type Verdict = "once" | "always" | "deny";

export type Facet = "seat" | "account" | "room" | "person";
export type Figures = Record<"turns" | "tokens" | "input" | "output" | "cached", number>;

export interface Usage {
  by: Facet;
  since: string;
  today: string;
  /** The largest first. */
  rows: (Figures & { name: string })[];
  total: Figures;
  /** For the largest few and, under no name, for all the others. */
  daily: (Figures & { day: string; name: string | null })[];
  budgets: Gauge[];
}

export interface Gauge {
  name: string;
  share: string | null;
  per: string;
  renews: string;
  state: string;
  unit: string;
  limit: number;
  used: number;
  reserved: number;
}

export interface Config {
  accounts: Record<string, { provider: string; base_url: string | null; model: string | null }>;
  seats: Record<string, { model: string | null; tools: string; role: string | null }>;
  rooms: Record<string, { unaddressed: string }>;
  limits: Record<string, number>;
}

export interface Person {
  name: string;
  operator: boolean;
  owner: boolean;
  joined: boolean;
}

export interface Picture {
  lines: string[];
  cursor_row: number;
  cursor_column: number;
}
