import { counted } from "../ui/words";
import type { Council } from "./client";
import { isSitting, PHASES } from "./phases";

export function Verdict({ council }: { council: Council }) {
  const { title, tone, icon: Icon } = PHASES[council.phase];
  return (
    <div className="hx-verdict" role="status" data-tone={tone}>
      <Icon />
      <strong>{title}</strong> <p>{explanation(council)}</p>
    </div>
  );
}

function explanation(council: Council): string {
  const { phase, version, seats, reason, takes_comments } = council;
  if (phase === "agreed") return `Every seat agrees with version ${version?.number ?? 0}.`;
  if (!isSitting(council)) return `It ended because ${reason}.`;
  const agreeing = seats.filter((seat) => seat.agrees).length;
  const progress = version
    ? `Version ${version.number} has the agreement of ${agreeing} of ${counted(seats.length, "seat")}.`
    : "Nobody has proposed a version yet.";
  return takes_comments ? progress : `${progress} Comments are closed.`;
}
