import { useEffect } from "react";

import { useSignal } from "../session/signal";
import { useCouncilsPolling } from "./councils";
import { dialog } from "./dialog";
import { useMattermost } from "./host";
import { isDark, Island } from "./Island";
import type { Theme } from "./mattermost";
import { useOverview, useOverviewPolling } from "./overview";

/** Mattermost keeps it for as long as it shows channels and the plugin is enabled. */
export function Root({ theme }: { theme: Theme }) {
  const channel = useMattermost(({ channels }) => channels.currentChannelId);
  const overview = useOverview();
  const open = useSignal(dialog);
  useOverviewPolling();
  useEffect(() => isDark.set(lightnessOf(theme.centerChannelBg) < 128), [theme.centerChannelBg]);
  return (
    <>
      {overview && channel && <Councils key={channel} channel={channel} />}
      {open && <Island place="dialog">{open}</Island>}
    </>
  );
}

function Councils({ channel }: { channel: string }) {
  useCouncilsPolling(channel);
  return null;
}

function lightnessOf(colour: string): number {
  const part = (at: number) => parseInt(colour.slice(at, at + 2), 16);
  return 0.3 * part(1) + 0.6 * part(3) + 0.1 * part(5);
}
