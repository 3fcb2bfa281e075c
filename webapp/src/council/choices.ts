import { useCallback } from "react";

import { OFTEN_MS, SELDOM_MS, usePolled } from "../ui/usePolled";
import type { CouncilClient } from "./client";

export function useRooms({ perform }: CouncilClient) {
  return usePolled(
    useCallback(() => perform("room.list", {}), [perform]),
    OFTEN_MS, // a seat is in a room only a moment after it is added
  );
}

export function useLibrary({ perform }: CouncilClient, room: string) {
  return usePolled(
    useCallback(() => perform("document.list", { room }), [perform, room]),
    SELDOM_MS,
  );
}

export function useSettings({ perform }: CouncilClient) {
  return usePolled(
    useCallback(() => perform("settings", {}), [perform]),
    SELDOM_MS,
  );
}
