import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import type { OperatorClient, Verdict } from "./client";
import { Section } from "./parts";
import { useReport } from "./useReport";

const VERDICTS: [Verdict, string][] = [
  ["once", "Allow once"],
  ["always", "Allow for the conversation"],
  ["deny", "Deny"],
];

export function Decisions({ client }: { client: OperatorClient }) {
  const { data: requests = [], refresh } = useReport(client, "request.list", {});
  const task = useTask();
  const answer = (code: string, verdict: Verdict) =>
    task.run(() => client.perform("request.answer", { code, verdict }).finally(refresh));
  if (requests.length === 0 && !task.problem) return null;
  return (
    <Section title="Waiting for a decision" hint="One that nobody answers in time is denied.">
      <Problem text={task.problem} />
      {requests.map(({ code, seat, room, asker, kind, detail }) => (
        <article key={code} className="hx-card hx-decision" aria-label={`Request ${code}`}>
          <p>
            <strong>@{seat}</strong> in {room}, for {asker} <span className="hx-tag">{kind}</span>
          </p>
          <pre>{detail}</pre>
          <div className="hx-row">
            {VERDICTS.map(([verdict, title]) => (
              <button
                key={verdict}
                className="hx-button"
                disabled={task.busy}
                // The next request moves into this one's place, under a double click's second half.
                onClick={(event) => event.detail < 2 && answer(code, verdict)}
              >
                {title}
              </button>
            ))}
          </div>
        </article>
      ))}
    </Section>
  );
}
