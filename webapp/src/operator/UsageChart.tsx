import type { Usage } from "./client";

export type Measure = "tokens" | "turns";

const DAY_MS = 86_400_000;
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const COMPACT = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 2 });
const OTHERS = "all others";

/** A stacked bar for each day. Lengths are percentages, so the text keeps its size at any width. */
export function UsageChart({ usage, measure }: { usage: Usage; measure: Measure }) {
  const charted = new Set(usage.daily.map(({ name }) => name));
  const series = [...usage.rows.map(({ name }) => name), null].filter((name) => charted.has(name));
  const colourOf = (name: string | null) => (name === null ? "others" : series.indexOf(name));
  const days = daysOf(usage).map((time) => {
    const spent = usage.daily.filter(({ day }) => Date.parse(day) === time);
    let total = 0;
    const parts = series.flatMap((name) => {
      const amount = spent.find((each) => each.name === name)?.[measure];
      return amount ? [{ name, amount, top: (total += amount) }] : [];
    });
    return { label: DAY.format(time), parts, total };
  });
  const ticks = ticksUpTo(Math.max(...days.map(({ total }) => total)));
  const height = (amount: number) => (100 * amount) / Math.max(...ticks);
  const width = 100 / days.length;
  const labelEvery = Math.ceil(days.length / 4);

  return (
    <figure className="hx-card hx-chart">
      <svg role="list" aria-label={`Each day’s ${measure}, by ${usage.by}`}>
        <g aria-hidden>
          {ticks.map((tick) => (
            <svg key={tick} y={`${100 - height(tick)}%`}>
              <line x2="100%" />
              <text x={-8} dy="0.35em" textAnchor="end">
                {COMPACT.format(tick)}
              </text>
            </svg>
          ))}
        </g>
        {days.map(({ label, parts, total }, index) => {
          const told = parts.map(
            ({ name, amount }) => `${name ?? OTHERS} ${amount.toLocaleString()}`,
          );
          return (
            <svg
              key={label}
              role="listitem"
              aria-hidden={total === 0}
              x={`${index * width}%`}
              width={`${width}%`}
            >
              <title>{`${label}: ${told.join(", ") || "none"}`}</title>
              {parts.map(({ name, amount, top }) => (
                <rect
                  key={colourOf(name)}
                  data-series={colourOf(name)}
                  x="12%"
                  width="76%"
                  y={`${100 - height(top)}%`}
                  height={`${height(amount)}%`}
                />
              ))}
              {(days.length - 1 - index) % labelEvery === 0 && (
                <text aria-hidden x="50%" y="100%" dy={18} textAnchor="middle">
                  {label}
                </text>
              )}
            </svg>
          );
        })}
      </svg>
      <figcaption>
        {series.map((name) => (
          <span key={colourOf(name)} data-series={colourOf(name)}>
            {name ?? OTHERS}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

function daysOf({ since, today }: Usage): number[] {
  const first = Date.parse(since);
  const length = (Date.parse(today) - first) / DAY_MS + 1;
  return Array.from({ length }, (_, index) => first + index * DAY_MS);
}

/** Whole, round steps from zero, the last at or above the peak. */
function ticksUpTo(peak: number): number[] {
  const least = Math.max(peak / 4, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  return Array.from({ length: Math.ceil(Math.max(peak, 1) / step) + 1 }, (_, n) => n * step);
}
