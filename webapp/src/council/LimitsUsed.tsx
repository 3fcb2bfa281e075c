import type { Council } from "./client";
import { Part } from "../ui/Part";

export function LimitsUsed({ council, now }: { council: Council; now: number }) {
  const { limits, seats, tokens, phase, deadline } = council;
  const minutes = Math.max(0, Math.floor(limits.minutes - (deadline - now) / 60));
  return (
    <Part title="Limits">
      <dl className="hx-limits">
        <Limit
          name="Turns, of the busiest seat"
          used={Math.max(...seats.map(({ turns }) => turns))}
          limit={limits.turns}
        />
        <Limit
          name="Minutes"
          used={phase === "open" ? minutes : undefined}
          limit={limits.minutes}
        />
        <Limit name="Tokens" used={tokens} limit={limits.tokens} />
      </dl>
    </Part>
  );
}

function Limit({ name, used, limit }: { name: string; used?: number; limit: number }) {
  return (
    <div>
      <dt className="hx-note">{name}</dt>
      {used === undefined ? (
        <dd>{limit.toLocaleString()} at most</dd>
      ) : (
        <dd>
          {used.toLocaleString()} of {limit.toLocaleString()}
          <svg className="hx-gauge" data-tone={used >= limit ? "bad" : undefined} aria-hidden>
            <rect width={`${(100 * used) / limit}%`} height="100%" />
          </svg>
        </dd>
      )}
    </div>
  );
}
