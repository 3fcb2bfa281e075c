import { useEffect, useReducer, useState } from "react";

import { messageOf } from "../ui/useTask";
import type { Actions, ArgumentsOf, OperatorClient, ResultOf } from "./client";

const POLL_MS = 1000;

/** An action's result, asked for again each second while the page can be seen. */
export function useReport<Name extends keyof Actions>(
  client: OperatorClient,
  action: Name,
  args: ArgumentsOf<Name>,
  everyMs = POLL_MS,
) {
  const [report, setReport] = useState<{ data?: ResultOf<Name>; problem?: string }>({});
  const [round, refresh] = useReducer((count: number) => count + 1, 0);
  const query = JSON.stringify(args);

  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    async function ask() {
      try {
        const data = await client.perform(action, JSON.parse(query) as ArgumentsOf<Name>);
        if (wanted) setReport({ data });
      } catch (error) {
        if (wanted) setReport(({ data }) => ({ data, problem: messageOf(error) }));
      }
      if (wanted) wait();
    }
    function wait() {
      timer = setTimeout(() => (document.hidden ? wait() : void ask()), everyMs);
    }
    void ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [client, action, query, everyMs, round]);

  return { ...report, refresh };
}

/** For what changes only when an operator changes it. */
export const SELDOM_MS = 10_000;
