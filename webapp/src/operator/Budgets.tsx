import { toneOf } from "../ui/tones";
import type { Gauge } from "./client";
import { Section, State, Table } from "./parts";

export function Budgets({ gauges }: { gauges: Gauge[] }) {
  return (
    <Section title="Budgets" hint="A turn starts only if every budget that it draws on is open.">
      <Table columns={["Budget", "State", "Used", "Period (UTC)"]}>
        {gauges.map(({ name, share, state, used, reserved, limit, unit, per, renews }) => (
          <tr key={[name, share, unit].join()}>
            <th scope="row">
              {name} {share && <span className="hx-muted">for {share}</span>}
            </th>
            <td>
              <State state={state} />
            </td>
            <td>
              <svg className="hx-gauge" data-tone={toneOf(state)} aria-hidden>
                <rect width={`${(100 * (used + reserved)) / limit}%`} height="100%" opacity={0.4} />
                <rect width={`${(100 * used) / limit}%`} height="100%" />
              </svg>
              {used.toLocaleString()} of {limit.toLocaleString()} {unit} a {per}
              {reserved > 0 && `, and ${reserved.toLocaleString()} reserved`}
            </td>
            <td className="hx-muted">renews {renews}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
