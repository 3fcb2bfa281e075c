import type { ReactNode } from "react";

import { toneOf } from "../ui/tones";

export function State({ state }: { state: string }) {
  return (
    <span className="hx-state" data-tone={toneOf(state)}>
      {state}
    </span>
  );
}

interface SectionProps {
  title: string;
  hint?: ReactNode;
  /** Stands at the heading's other end. */
  aside?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, hint, aside, children }: SectionProps) {
  return (
    <section className="hx-section" aria-label={title}>
      <header>
        <div>
          <h2>{title}</h2>
          {hint && <p className="hx-muted">{hint}</p>}
        </div>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Table({ columns, children }: { columns: string[]; children: ReactNode }) {
  return (
    <div className="hx-card hx-table">
      <table>
        <thead>
          <tr>
            {columns.map((column) =>
              column ? <th key={column}>{column}</th> : <td key="actions" />,
            )}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="hx-facts">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Empty({ children }: { children: ReactNode }) {
  return <p className="hx-empty">{children}</p>;
}

const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export function timeOf(stamp: string): number {
  return Date.parse(stamp.replace(" ", "T"));
}

export function Moment({ at }: { at: string }) {
  return <time className="hx-moment">{MOMENT.format(timeOf(at))}</time>;
}
