import { ArrowLeft } from "lucide-react";

import { Problem } from "../ui/Problem";
import type { OperatorClient, Trace } from "./client";
import { Moment, Section, State, timeOf } from "./parts";
import { stepsOf } from "./steps";
import { useReport } from "./useReport";

interface Props {
  client: OperatorClient;
  post: string;
  onBack: () => void;
}

export function TraceView({ client, post, onBack }: Props) {
  const { data: trace, problem } = useReport(client, "trace", { post });
  return (
    <Section
      title="Trace"
      hint={trace && <Moment at={trace.posted_at} />}
      aside={
        <button className="hx-button" onClick={onBack}>
          <ArrowLeft /> All turns
        </button>
      }
    >
      <Problem text={problem} />
      {trace?.turns.map(({ id, seat, state }) => (
        <p key={id} className="hx-row">
          Turn {id} of {seat} <State state={state} />
        </p>
      ))}
      {trace && <Timeline trace={trace} />}
    </Section>
  );
}

function Timeline({ trace }: { trace: Trace }) {
  const start = timeOf(trace.posted_at);
  return (
    <ol className="hx-card hx-timeline">
      {stepsOf(trace).map(({ time, who, what, text, prompt }, index) => (
        <li key={index}>
          <time className="hx-moment" title={new Date(time).toLocaleString()}>
            +{spanOf(time - start)}
          </time>
          <div>
            <p>
              <strong>{who}</strong> {what}
            </p>
            {text && <pre>{text}</pre>}
            {prompt && (
              <details>
                <summary>The prompt</summary>
                <pre>{prompt}</pre>
              </details>
            )}
          </div>
        </li>
      ))}
    </ol>
  );
}

function spanOf(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}
