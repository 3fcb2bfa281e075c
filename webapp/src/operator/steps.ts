import type { Attempt, Trace } from "./client";
import { timeOf } from "./parts";

export interface Step {
  time: number;
  who: string;
  what: string;
  text?: string;
  /** Long, so it is folded. */
  prompt?: string;
}

/** An attempt's ending says the same. */
const SAID_ELSEWHERE = ["turn.answered", "turn.interrupted"];

function costOf(attempt: Omit<Attempt, "prompt">): string {
  const counts = [attempt.input_tokens, attempt.output_tokens, attempt.cached_tokens];
  const [input, output, cached] = counts.map((count) => count.toLocaleString());
  return counts.some(Boolean) ? ` (${input} input, ${output} output, ${cached} cached tokens)` : "";
}

export function stepsOf(trace: Trace): Step[] {
  const steps: Step[] = [];
  const add = (at: string | null, who: string, what: string, more?: Partial<Step>) => {
    if (at) steps.push({ time: timeOf(at), who, what, ...more });
  };
  add(trace.posted_at, trace.author, `posted in ${trace.room}`, {
    text: trace.deleted ? "(deleted)" : trace.text,
  });
  add(trace.captured_at, "Helix", `captured it, and routed it to ${trace.routing}`);
  for (const { seat, ...turn } of trace.turns) {
    add(turn.queued_at, seat, `turn ${turn.id} queued (${turn.why})`);
    for (const { prompt, ...attempt } of turn.attempts) {
      add(attempt.began_at, seat, `prompted, on the account ${attempt.account}`, { prompt });
      add(attempt.delivered_at, seat, "the whole prompt arrived");
      add(attempt.ended_at, seat, `${attempt.ending ?? "ended"}${costOf(attempt)}`);
    }
    for (const event of turn.events.filter(({ kind }) => !SAID_ELSEWHERE.includes(kind))) {
      add(event.at, event.subject, event.kind, { text: event.detail });
    }
  }
  for (const { seat, text, ...reply } of trace.replies) {
    const fate = reply.post
      ? "posted its reply"
      : (reply.refusal ?? "has not yet posted its reply");
    add(reply.settled_at ?? reply.queued_at, seat, fate, { text });
  }
  return steps.sort((a, b) => a.time - b.time);
}
