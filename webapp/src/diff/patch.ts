export interface Line {
  kind: "added" | "removed" | "same" | "hunk";
  text: string;
  before?: number;
  after?: number;
}

export interface FileChange {
  path: string;
  /** Such as that it is new, or binary. */
  notes: string[];
  lines: Line[];
  added: number;
  removed: number;
}

const FILE = "diff --git ";
const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const NOTES: [RegExp, string][] = [
  [/^new file mode 120000/, "new symbolic link"],
  [/^new file mode 100755/, "new, executable"],
  [/^new file/, "new"],
  [/^deleted file/, "deleted"],
  [/^new mode 100755/, "now executable"],
  [/^new mode 100644/, "no longer executable"],
  [/^(Binary files|GIT binary patch)/, "binary"],
];
const ESCAPES: Record<string, number | undefined> = {
  a: 7,
  b: 8,
  t: 9,
  n: 10,
  v: 11,
  f: 12,
  r: 13,
};

/** What `git diff` prints. Only a line feed ends a line, so no content can pass for a header. */
export function parsePatch(patch: string): FileChange[] {
  const sections: string[][] = [];
  for (const line of patch.split("\n")) {
    if (line.startsWith(FILE)) sections.push([]);
    if (line) sections.at(-1)?.push(line);
  }
  return sections.map((section) => {
    const firstHunk = section.findIndex((line) => HUNK.test(line));
    const lines = numbered(firstHunk < 0 ? [] : section.splice(firstHunk));
    const count = (wanted: Line["kind"]) => lines.filter(({ kind }) => kind === wanted).length;
    return { ...described(section), lines, added: count("added"), removed: count("removed") };
  });
}

function described(headers: string[]): Pick<FileChange, "path" | "notes"> {
  const after = (start: string) =>
    headers.find((header) => header.startsWith(start))?.slice(start.length);
  const notes = headers.flatMap((header) => NOTES.find(([sign]) => sign.test(header))?.[1] ?? []);
  const [from, to] = [after("rename from "), after("rename to ")];
  if (from && to) return { path: unquoted(to), notes: [`was ${unquoted(from)}`, ...notes] };
  // `a/NAME b/NAME`, where the name may itself hold " b/".
  const both = after(FILE) ?? "";
  return { path: unquoted(both.slice((both.length + 1) / 2)).slice("b/".length), notes };
}

function numbered(body: string[]): Line[] {
  let [before, after] = [0, 0];
  return body.map((line) => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { kind: "added", text, after: after++ };
    if (line.startsWith("-")) return { kind: "removed", text, before: before++ };
    if (line.startsWith(" ")) return { kind: "same", text, before: before++, after: after++ };
    const hunk = HUNK.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    return { kind: "hunk", text: line };
  });
}

/** Git writes an unusual name as a C string, with its bytes in octal. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = [...name.slice(1, -1).matchAll(/\\([0-7]{3})|\\(.)|[^\\]+/gs)].flatMap(
    ([plain, octal, letter]) => {
      if (octal) return parseInt(octal, 8);
      if (letter) return ESCAPES[letter] ?? letter.charCodeAt(0);
      return [...new TextEncoder().encode(plain)];
    },
  );
  return new TextDecoder().decode(new Uint8Array(bytes));
}
