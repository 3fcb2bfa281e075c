import { CircleCheck, CirclePause, CircleSlash, CircleX, MessagesSquare } from "lucide-react";

import type { ListedCouncil, Phase } from "./client";

/** Only agreement is green, and each has its own words and icon besides. */
export const PHASES = {
  open: { title: "In session", tone: "busy", icon: MessagesSquare },
  paused: { title: "Paused", tone: "warn", icon: CirclePause },
  agreed: { title: "Agreed", tone: "good", icon: CircleCheck },
  "no agreement": { title: "No agreement", tone: "bad", icon: CircleX },
  cancelled: { title: "Cancelled", tone: "bad", icon: CircleSlash },
} satisfies Record<Phase, unknown>;

export function isSitting({ phase }: ListedCouncil): boolean {
  return phase === "open" || phase === "paused";
}

export function PhaseBadge({ phase }: { phase: Phase }) {
  return (
    <span className="hx-state" data-tone={PHASES[phase].tone}>
      {PHASES[phase].title}
    </span>
  );
}
