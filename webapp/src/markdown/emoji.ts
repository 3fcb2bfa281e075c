const GLYPHS = new Map(
  Object.entries({
    "+1": "👍",
    "-1": "👎",
    heart: "❤️",
    tada: "🎉",
    eyes: "👀",
    white_check_mark: "✅",
    x: "❌",
    hourglass_flowing_sand: "⏳",
    no_entry_sign: "🚫",
    gear: "⚙️",
    warning: "⚠️",
    repeat: "🔁",
    octagonal_sign: "🛑",
  }),
);

export function glyphOf(name: string): string {
  return GLYPHS.get(name) ?? `:${name}:`;
}

/** A short name must stand alone, so that `root:x:0` stays as it is. */
export function withEmoji(text: string): string {
  return text.replaceAll(/(?<![^\s(]):([\w+-]+):(?!\w)/g, (_, name: string) => glyphOf(name));
}
