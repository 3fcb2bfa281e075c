/** What has not run is never green. */
const TONES = {
  good: ["ready", "merged", "done", "ship"],
  busy: ["running"],
  warn: ["held", "stopped", "not run", "partly run"],
  bad: ["failed", "hold", "findings"],
};

/** An order's state, or a phase's. */
export function Status({ of }: { of: string }) {
  const tone = Object.entries(TONES).find(([, words]) => words.includes(of))?.[0];
  return (
    <span className="hx-state" data-tone={tone}>
      {of}
    </span>
  );
}
