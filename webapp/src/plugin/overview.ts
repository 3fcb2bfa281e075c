import { useEffect } from "react";

import { Signal, useSignal } from "../session/signal";
import type { TreeNode } from "../tree/nodes";
import { usePolled } from "../ui/usePolled";
import { daemon } from "./daemon";

const EVERY_MS = 5000;

export interface Overview {
  me: { name: string; operator: boolean };
  tree: TreeNode[];
  seats: { name: string; state: string }[];
  /** How many seats are in each of this person's channels that has any. Only those have a library. */
  seated: Record<string, number | undefined>;
  /** By channel. */
  activity: Record<string, Activity[] | undefined>;
}

export interface Activity {
  seat: string;
  state: "working" | "queued";
}

const overview = new Signal<Overview | null>(null);

/** Null while Helix is down, or refuses this person. */
export function useOverview(): Overview | null {
  return useSignal(overview);
}

export function useOverviewPolling() {
  const { data, problem } = usePolled(read, EVERY_MS);
  const current = (problem ? null : data) ?? null;
  useEffect(() => {
    if (JSON.stringify(current) !== JSON.stringify(overview.get())) overview.set(current);
  }, [current]);
  useEffect(() => () => overview.set(null), []);
}

/** A daemon that hangs counts as down. */
function read() {
  return daemon.request<Overview>("GET", "overview", undefined, AbortSignal.timeout(2 * EVERY_MS));
}
