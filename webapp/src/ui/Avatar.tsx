import type { CSSProperties } from "react";

interface Props {
  name: string;
  kind: "person" | "seat" | "system";
  small?: boolean;
}

const SEAT_HUES = new Map([
  ["helix", 280],
  ["claude", 45],
  ["codex", 165],
  ["gemini", 245],
]);

/** People are pale circles, and seats are solid squares. */
export function Avatar({ name, kind, small }: Props) {
  const style = { "--hx-hue": SEAT_HUES.get(name) ?? hueOf(name) } as CSSProperties;
  return (
    <span className="hx-avatar" data-kind={kind} data-small={small} style={style} aria-hidden>
      {name.charAt(0).toUpperCase()}
    </span>
  );
}

function hueOf(name: string): number {
  return Array.from(name).reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0)) % 360, 0);
}
