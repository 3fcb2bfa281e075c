import type { ComponentType } from "react";

import type { None, Perform } from "../ui/actions";

/** All that the builder and the panel need from the page that hosts them. */
export interface CouncilClient {
  /** For anybody who can read its channel. */
  show: (council: number) => Promise<Council>;
  /** For operators. */
  perform: Perform<CouncilActions>;
  /** Reports each change in a thread, until its result is called. Without it, the panel polls. */
  watch?: (thread: string, onChange: () => void) => () => void;
  /** It is given models' text, so it must never read any as HTML. */
  Markdown: ComponentType<{ text: string }>;
}

interface Which {
  council: number;
}

export interface CouncilActions {
  "council.open"(
    args: Partial<Limits> & {
      room: string;
      question: string;
      seats: Roles;
      documents: string[];
    },
  ): Council;
  "council.pause"(args: Which): unknown;
  "council.resume"(args: Which): unknown;
  "council.cancel"(args: Which): unknown;
  "council.close_comments"(args: Which): unknown;
  "council.add"(args: Which & { seat: string; role: string }): unknown;
  "council.remove"(args: Which & { seat: string }): unknown;
  "council.reopen"(args: Which & { question: string }): unknown;
  "council.plan"(args: Which): unknown;
  "order.start"(args: { council: number }): unknown[];
  "room.list"(args: None): Room[];
  "document.list"(args: { room: string }): { name: string; version: number }[];
  settings(args: None): { config: { limits: Record<`council_${keyof Limits}`, number> } };
}

export interface Room {
  id: string;
  name: string;
  kind: string;
  chat: string;
  seats: string[];
}

/** By seat. A role may be empty. */
export type Roles = Record<string, string>;
export type Limits = Record<"turns" | "minutes" | "tokens", number>;
export type Goal = "outcome" | "plan";
export type Phase = "open" | "paused" | "agreed" | "no agreement" | "cancelled";

export interface ListedCouncil {
  id: number;
  room: string;
  channel: string;
  thread: string;
  phase: Phase;
  question: string;
}

export interface Council extends ListedCouncil {
  reason: string;
  goal: Goal;
  opened_by: string;
  follow_up: string | null;
  documents: string[];
  takes_comments: boolean;
  limits: Limits;
  /** Seconds since the epoch. It holds only while the council is open. */
  deadline: number;
  tokens: number;
  version: Version | null;
  /** A unified diff, or a sentence that says why there is none. */
  difference: string | null;
  seats: Member[];
  challenges: Challenge[];
  findings: { seat: string; text: string }[];
}

export interface Version {
  number: number;
  author: string;
  digest: string;
  /** Until a first plan is proposed, it differs from the council's. */
  goal: Goal;
  markdown: string;
}

export interface Member {
  name: string;
  role: string;
  agrees: boolean;
  stance: string;
  working: boolean;
  turns: number;
}

export interface Challenge {
  number: number;
  seat: string;
  text: string;
  version: number;
  /** `open`, or how it ended. */
  fate: string;
}
