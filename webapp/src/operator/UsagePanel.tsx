import "./usage.css";

import { useState } from "react";

import { Problem } from "../ui/Problem";
import { SELDOM_MS } from "../ui/usePolled";
import { Budgets } from "./Budgets";
import type { Facet, Figures, Usage } from "./client";
import type { PanelProps } from "./panel";
import { Empty, Section, Table } from "./parts";
import { type Measure, UsageChart } from "./UsageChart";
import { useReport } from "./useReport";

const FACETS = { seat: "Seat", account: "Account", room: "Room", person: "Person" };
const MEASURES = { tokens: "Tokens", turns: "Turns" };
const SPANS = { "7": "7 days", "30": "30 days", "90": "90 days" };
const COLUMNS = {
  turns: "Turns",
  tokens: "Tokens",
  input: "Input",
  output: "Output",
  cached: "Cached",
};

export function UsagePanel({ client }: PanelProps) {
  const [by, setBy] = useState<Facet>("seat");
  const [measure, setMeasure] = useState<Measure>("tokens");
  const [span, setSpan] = useState<keyof typeof SPANS>("30");
  const query = { by, days: Number(span), daily: true } as const;
  const { data: usage, problem } = useReport(client, "usage", query, SELDOM_MS);
  return (
    <>
      {usage && usage.budgets.length > 0 && <Budgets gauges={usage.budgets} />}
      <Section
        title="Usage"
        hint="Tokens are input and output, without those read from a cache. Days are in UTC."
      >
        <div className="hx-row">
          <Pick label="Show" choices={MEASURES} value={measure} onChange={setMeasure} />
          <Pick label="Group by" choices={FACETS} value={by} onChange={setBy} />
          <Pick label="Period" choices={SPANS} value={span} onChange={setSpan} />
        </div>
        <Problem text={problem} />
        {usage?.rows.length === 0 && <Empty>No turns in this period.</Empty>}
        {usage && usage.rows.length > 0 && (
          <>
            <UsageChart usage={usage} measure={measure} />
            <Totals usage={usage} />
          </>
        )}
      </Section>
    </>
  );
}

function Totals({ usage }: { usage: Usage }) {
  const cells = (figures: Figures) =>
    (Object.keys(COLUMNS) as (keyof Figures)[]).map((column) => (
      <td key={column}>{figures[column].toLocaleString()}</td>
    ));
  return (
    <div className="hx-totals">
      <Table columns={[FACETS[usage.by], ...Object.values(COLUMNS)]}>
        {usage.rows.map((row) => (
          <tr key={row.name}>
            <th scope="row">{row.name}</th>
            {cells(row)}
          </tr>
        ))}
        <tr>
          <th scope="row">Total</th>
          {cells(usage.total)}
        </tr>
      </Table>
    </div>
  );
}

interface PickProps<Value extends string> {
  label: string;
  choices: Record<Value, string>;
  value: Value;
  onChange: (value: Value) => void;
}

function Pick<Value extends string>({ label, choices, value, onChange }: PickProps<Value>) {
  return (
    <label className="hx-pick">
      {label}
      <select
        className="hx-input"
        value={value}
        onChange={(event) => onChange(event.target.value as Value)}
      >
        {Object.entries<string>(choices).map(([choice, title]) => (
          <option key={choice} value={choice}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}
