import type { ComponentType } from "react";

import type { Perform } from "../ui/actions";

/** All that an order's panel needs from the page that hosts it. */
export interface OrderClient {
  /** For anybody who can read its channel, as is `diff`. */
  show: (order: number) => Promise<Order>;
  diff: (order: number) => Promise<Changes>;
  /** For operators. */
  perform: Perform<OrderActions>;
  /** It is given models' text, so it must never read any as HTML. */
  Markdown: ComponentType<{ text: string }>;
}

interface Which {
  order: number;
}

interface Release extends Which {
  commit: string;
  anyway: boolean;
}

export interface OrderActions {
  "order.stop"(args: Which): unknown;
  "order.resume"(args: Which): unknown;
  "order.revise"(args: Which & { request: string }): unknown;
  "order.merge"(args: Release): unknown;
  "order.push"(args: Release): unknown;
}

export type State = "waiting" | "running" | "ready" | "held" | "failed" | "stopped" | "merged";

export interface ListedOrder {
  id: number;
  project: string;
  state: State;
  request: string;
}

export interface Order extends ListedOrder {
  reason: string;
  by: string;
  after: number[];
  branch: string;
  commit: string | null;
  /** Why its commit is not to be merged without a second thought. */
  doubts: string[];
  phases: Phase[];
  steps: { number: number; text: string; commit: string | null }[];
  trial: { output: string } | null;
  flaws: { path: string; line: number; text: string }[];
  pushed: { branch: string } | null;
  undone: { by: string; step: number | null }[];
}

export interface Phase {
  name: string;
  title: string;
  /** A seat. The others are code. */
  by: string | null;
  status: string;
  summary: string;
}

export interface Changes {
  commit: string | null;
  summary: string;
  patch: string;
  cut: boolean;
}
