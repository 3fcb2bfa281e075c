import type { Order, OrderClient } from "./client";
import { Status } from "./Status";

export const short = (commit: string) => commit.slice(0, 12);

export function Phases({ client, order }: { client: OrderClient; order: Order }) {
  return (
    <ol className="hx-card hx-phases">
      {order.phases.map(({ name, title, by, status, summary }) => (
        <li key={name} aria-label={title}>
          <p>
            <b>{title}</b> <span className="hx-note">{by}</span>
          </p>
          <Status of={status} />
          <div>
            {by ? <client.Markdown text={summary} /> : <p className="hx-lines">{summary}</p>}
            {name === "engineer" && <Steps order={order} />}
            {name === "security" && <Flaws order={order} />}
          </div>
        </li>
      ))}
    </ol>
  );
}

function Steps({ order: { steps, trial } }: { order: Order }) {
  return (
    <>
      <ol aria-label="Steps">
        {steps.map(({ number, text, commit }) => (
          <li key={number}>
            {text} {commit && <code className="hx-note">{short(commit)}</code>}
          </li>
        ))}
      </ol>
      {trial?.output && <pre tabIndex={0}>{trial.output}</pre>}
    </>
  );
}

function Flaws({ order }: { order: Order }) {
  return (
    <ul aria-label="Findings">
      {order.flaws.map(({ path, line, text }, index) => (
        <li key={index}>
          <code>{`${path}:${line}`}</code> {text}
        </li>
      ))}
    </ul>
  );
}
