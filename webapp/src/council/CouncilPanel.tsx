import "../ui/ui.css";
import "./panel.css";

import { Problem } from "../ui/Problem";
import type { Council, CouncilClient } from "./client";
import { Controls, RemoveSeat } from "./Controls";
import { LimitsUsed } from "./LimitsUsed";
import { Outcome } from "./Outcome";
import { Part } from "../ui/Part";
import { Findings, OpenChallenges, PastChallenges } from "./Remarks";
import { Seats } from "./Seats";
import { useCouncil } from "./useCouncil";
import { Verdict } from "./Verdict";

interface Props {
  client: CouncilClient;
  /** The panel is keyed by it. */
  id: number;
  /** Whether to offer the controls. The daemon checks each directive itself. */
  steers: boolean;
}

export default function CouncilPanel({ client, id, steers }: Props) {
  const { data, problem, refresh } = useCouncil(client, id);
  if (!data) return <Problem text={problem} />;
  const shown = { client, council: data.council };
  const steering = { ...shown, onDone: refresh };
  return (
    <div className="hx hx-parts hx-council">
      <Problem text={problem && `this may be out of date: ${problem}`} />
      <div className="hx-council-head">
        <Verdict council={data.council} />
        {steers && <Controls {...steering} />}
      </div>
      <Question {...shown} />
      <Seats
        council={data.council}
        controlFor={(seat) => steers && <RemoveSeat {...steering} seat={seat} />}
      />
      <OpenChallenges {...shown} />
      <Outcome {...shown} />
      <Findings {...shown} />
      <PastChallenges {...shown} />
      <LimitsUsed {...data} />
    </div>
  );
}

function Question({ client, council }: { client: CouncilClient; council: Council }) {
  const { question, follow_up, goal, opened_by, documents } = council;
  return (
    <Part title="Question" aside={`from ${opened_by}`}>
      <client.Markdown text={question} />
      {follow_up && (
        <div className="hx-follow-up">
          <span className="hx-tag">Follow-up</span>
          <client.Markdown text={goal === "plan" ? "Turn the outcome into a plan." : follow_up} />
        </div>
      )}
      {documents.length > 0 && <p className="hx-note">With {documents.join(", ")}</p>}
    </Part>
  );
}
