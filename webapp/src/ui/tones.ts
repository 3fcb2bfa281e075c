const TONES = {
  good: ["healthy", "ready", "running", "answered", "posted", "open"],
  busy: ["working", "starting", "stopping", "queued", "delivering", "delivered"],
  warn: ["reserved"],
  bad: ["needs attention", "blocked", "parked", "restarting", "failed", "spent"],
};

export function toneOf(state: string): string | undefined {
  return Object.entries(TONES).find(([, states]) => states.includes(state))?.[0];
}
