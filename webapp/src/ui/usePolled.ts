import { useCallback, useEffect, useRef, useState } from "react";

import { messageOf } from "./useTask";

/** For what changes by itself. */
export const OFTEN_MS = 1000;
/** For what changes only when an operator changes it, or when somebody says that it has. */
export const SELDOM_MS = 10_000;
/** For what is costly, or must not change under its reader. No timer can be longer. */
export const NEVER_MS = 2 ** 31 - 1;

/** What `read` gives, read again at each interval while the page can be seen, and on `refresh`. */
export function usePolled<Data>(read: () => Promise<Data>, everyMs: number) {
  const [report, setReport] = useState<{ data?: Data; problem?: string }>({});
  const askNow = useRef<() => Promise<void>>(undefined);

  useEffect(() => {
    const state = { wanted: true, asking: false, outdated: false };
    let timer: number | undefined;
    // One request at a time, so that a burst of news costs two and answers cannot cross.
    async function ask() {
      state.outdated = state.asking;
      if (state.asking || !state.wanted) return;
      state.asking = true;
      clearTimeout(timer);
      const news = await read().then(
        (data) => ({ data, problem: undefined }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      state.asking = false;
      settle(news);
    }
    function settle(news: typeof report) {
      if (!state.wanted) return;
      setReport((old) => ({ ...old, ...news }));
      if (state.outdated) void ask();
      else wait();
    }
    function wait() {
      timer = setTimeout(() => (document.hidden ? wait() : void ask()), everyMs);
    }
    askNow.current = ask;
    void ask();
    return () => {
      state.wanted = false;
      clearTimeout(timer);
    };
  }, [read, everyMs]);

  const refresh = useCallback(() => void askNow.current?.(), []);
  return { ...report, refresh };
}
