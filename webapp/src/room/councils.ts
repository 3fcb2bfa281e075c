import { useCallback } from "react";

import type { CouncilClient, ListedCouncil } from "../council/client";
import { councilClient } from "../session/api";
import { usePolled } from "../ui/usePolled";
import { chat } from "./chat";
import { listen, useLive } from "./live";

const IN_CASE_MS = 60_000;
const NONE: ListedCouncil[] = [];

/** A council's status post is edited after each of its events, so its thread is all the news. */
export const liveCouncilClient: CouncilClient = {
  ...councilClient,
  watch: (thread, onChange) =>
    listen((event) => {
      if (event.type === "ready" || (event.type === "post" && event.post.thread === thread))
        onChange();
    }),
};

export function useCouncils(channel: string): ListedCouncil[] {
  const read = useCallback(() => chat.councils(channel), [channel]);
  const { data, refresh } = usePolled(read, IN_CASE_MS);
  useLive((event) => {
    if (event.type === "ready") refresh();
    if (event.type !== "post" || event.post.channel !== channel) return;
    const { thread, author, deleted } = event.post;
    if (thread && author.kind === "seat" && !deleted) refresh();
  });
  return data ?? NONE;
}

/** Its thread, with the panel in front where there is room for only one. */
export function routeTo({ channel, thread }: ListedCouncil): string[] {
  return ["channel", channel, thread, "council"];
}
