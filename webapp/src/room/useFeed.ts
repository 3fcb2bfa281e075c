import { useCallback, useEffect, useMemo, useRef, useState } from "react";

import { messageOf } from "../ui/useTask";
import { chat, PAGE_SIZE } from "./chat";
import { useLive } from "./live";
import type { Place, Post } from "./types";

interface Known {
  /** Deleted ones too, so that a slow answer cannot bring them back. */
  posts: ReadonlyMap<string, Post>;
  /** Every post from this time on is known. With 0, all are; with Infinity, none has loaded. */
  since: number;
  problem?: string;
}

export type Feed = ReturnType<typeof useFeed>;

/** The posts of one place, oldest first. A component that uses this is keyed by its place. */
export function useFeed({ channel, thread }: Place) {
  const [known, setKnown] = useState<Known>({ posts: new Map(), since: Infinity });
  const heardSinceReload = useRef<Post[]>([]);
  const reloads = useRef(0);

  const load = useCallback(
    (before?: number) => {
      if (!before) {
        heardSinceReload.current = [];
        reloads.current++;
      }
      const reload = reloads.current;
      (thread ? chat.thread(thread) : chat.page(channel, before)).then(
        (page) => {
          if (reload !== reloads.current) return;
          const since = thread || page.length < PAGE_SIZE ? 0 : (page[0]?.created_at ?? 0);
          // After a gap, any post from before it may have changed, so a reload keeps none.
          const fresh = [...page, ...heardSinceReload.current];
          setKnown((old) => ({ posts: merge(before ? old.posts : new Map(), fresh), since }));
        },
        (error: unknown) => setKnown((old) => ({ ...old, problem: messageOf(error) })),
      );
    },
    [channel, thread],
  );

  useEffect(() => load(), [load]);
  useLive((event) => {
    if (event.type === "ready") load();
    if (event.type !== "post") return;
    const { post } = event;
    if (post.channel !== channel || (post.thread !== thread && post.id !== thread)) return;
    heardSinceReload.current.push(post);
    setKnown((old) => ({ ...old, posts: merge(old.posts, [post]) }));
  });

  const { since, problem } = known;
  const posts = useMemo(
    () =>
      [...known.posts.values()]
        .filter((post) => !post.deleted && post.created_at >= since)
        .sort((a, b) => a.created_at - b.created_at),
    [known.posts, since],
  );
  const loadMore = useCallback(() => load(since === Infinity ? undefined : since), [load, since]);
  const gone = thread !== null && known.posts.get(thread)?.deleted === true;
  return {
    posts: gone ? [] : posts,
    gone,
    problem,
    loaded: since < Infinity,
    complete: since === 0,
    loadMore,
  };
}

function merge(known: ReadonlyMap<string, Post>, news: Post[]): Map<string, Post> {
  const merged = new Map(known);
  for (const post of news) {
    if (post.changed_at > (merged.get(post.id)?.changed_at ?? -1)) merged.set(post.id, post);
  }
  return merged;
}
