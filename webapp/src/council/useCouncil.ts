import { useCallback, useEffect } from "react";

import { OFTEN_MS, SELDOM_MS, usePolled } from "../ui/usePolled";
import type { CouncilClient } from "./client";

/** A council as it stands, and the time in seconds at which it was read. */
export function useCouncil({ show, watch }: CouncilClient, id: number) {
  const read = useCallback(
    async () => ({ council: await show(id), now: Date.now() / 1000 }),
    [show, id],
  );
  const report = usePolled(read, watch ? SELDOM_MS : OFTEN_MS);
  const { refresh } = report;
  const thread = report.data?.council.thread;
  useEffect(() => {
    if (!watch || !thread) return;
    refresh(); // for whatever happened before its thread was known
    return watch(thread, refresh);
  }, [watch, thread, refresh]);
  return report;
}
