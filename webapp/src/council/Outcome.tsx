import { CopyButton } from "../ui/CopyButton";
import type { Council, CouncilClient, Version } from "./client";
import { Difference } from "./Difference";
import { Part } from "../ui/Part";
import { isSitting } from "./phases";

/** As much of a hash as the seats and the thread quote. */
const QUOTED = 12;

export function Outcome({ client, council }: { client: CouncilClient; council: Council }) {
  const { version, difference } = council;
  if (!version) return null;
  const isAgreed = council.phase === "agreed";
  return (
    <Part title={version.goal === "plan" ? "Plan" : "Outcome"}>
      <div className="hx-card hx-version" data-agreed={isAgreed}>
        <header>
          <strong>Version {version.number}</strong>{" "}
          <span className="hx-note">by {version.author}</span>{" "}
          <span className="hx-state" data-tone={isAgreed ? "good" : undefined}>
            {standing(council)}
          </span>{" "}
          <Digest version={version} />
        </header>
        <div className="hx-version-text">
          <client.Markdown text={version.markdown} />
        </div>
        {difference && (
          <details open={isSitting(council) && council.goal === "outcome"}>
            <summary>Changes from version {version.number - 1}</summary>
            <Difference diff={difference} />
          </details>
        )}
      </div>
    </Part>
  );
}

function standing(council: Council): string {
  if (council.phase === "agreed") return "agreed by all";
  if (council.goal !== council.version?.goal) return `no ${council.goal} yet`;
  return isSitting(council) ? "not yet agreed" : "not agreed";
}

function Digest({ version: { digest } }: { version: Version }) {
  return (
    <span className="hx-digest">
      <code title={`SHA-256 ${digest}`}>{digest.slice(0, QUOTED)}</code>
      <CopyButton text={digest} label="Copy the whole hash" />
    </span>
  );
}
