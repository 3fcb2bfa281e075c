import { useRef } from "react";

import { useTask } from "../ui/useTask";
import { chat } from "./chat";
import { beyond, type Draft, isBlank, useDraft } from "./drafts";
import { announce } from "./live";
import type { Place } from "./types";

/** Sends in order. A message leaves the box only once it is posted, so a failure loses nothing. */
export function useSending(place: Place) {
  const [draft, changeDraft] = useDraft(place);
  const { run, problem } = useTask();
  const queue = useRef<Draft[]>([]);

  async function drain() {
    try {
      for (let next; (next = queue.current[0]); queue.current.shift()) {
        const sent = next;
        const files = sent.files.map((file) => file.id);
        announce({ type: "post", post: await chat.post(place, { ...sent, files }) });
        changeDraft((now) => beyond(now, sent));
      }
    } finally {
      queue.current = [];
    }
  }

  function send() {
    const message = queue.current.reduce(beyond, draft);
    if (!isBlank(message) && queue.current.push(message) === 1) run(drain);
  }

  return { send, problem };
}
