import { useCallback, useEffect } from "react";

import type { ListedCouncil } from "../council/client";
import { path } from "../session/connection";
import { Signal } from "../session/signal";
import { usePolled } from "../ui/usePolled";
import { daemon } from "./daemon";
import { host, news } from "./host";

const IN_CASE_MS = 60_000;
const NONE: ListedCouncil[] = [];

/** Those of the open channel, oldest first. */
export const councils = new Signal(NONE);

/** The one that the right-hand sidebar shows. Without one, it shows the open channel's list. */
export const shownCouncil = new Signal<ListedCouncil | null>(null);

export function showCouncil(council: ListedCouncil) {
  shownCouncil.set(council);
  host.showPanel();
}

export function useCouncilsPolling(channel: string) {
  const read = useCallback(
    () => daemon.request<ListedCouncil[]>("GET", path`channels/${channel}/councils`),
    [channel],
  );
  const { data = NONE, refresh } = usePolled(read, IN_CASE_MS);
  useEffect(() => councils.set(data), [data]);
  useEffect(() => () => councils.set(NONE), []);
  useEffect(
    () =>
      news.subscribe((post) => {
        if (!post || (post.channel_id === channel && post.props.from_bot)) refresh();
      }),
    [channel, refresh],
  );
}
