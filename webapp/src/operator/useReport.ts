import { useCallback } from "react";

import { OFTEN_MS, usePolled } from "../ui/usePolled";
import type { Actions, OperatorClient } from "./client";

/** An action's result, kept up to date. */
export function useReport<Name extends keyof Actions>(
  client: OperatorClient,
  action: Name,
  args: Parameters<Actions[Name]>[0],
  everyMs = OFTEN_MS,
) {
  const query = JSON.stringify(args);
  const read = useCallback(
    () => client.perform(action, JSON.parse(query) as Parameters<Actions[Name]>[0]),
    [client, action, query],
  );
  return usePolled(read, everyMs);
}
