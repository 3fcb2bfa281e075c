import "./diff.css";

import { useMemo, useState } from "react";

import { counted } from "../ui/words";
import { type FileChange, type Line, parsePatch } from "./patch";

// However large the patch, only this much is drawn until more is asked for.
const FILES_AT_ONCE = 200;
const LINES_AT_ONCE = 1000;

/** A patch as `git diff` prints it, file by file. */
export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  const [shown, setShown] = useState(FILES_AT_ONCE);
  const unfolded = howManyFit(files);
  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <div className="hx-diff">
      <p className="hx-row hx-muted">
        {counted(files.length, "file")} changed
        <Counts added={total("added")} removed={total("removed")} />
      </p>
      {files.slice(0, shown).map((file, index) => (
        <File key={`${index} ${file.path}`} file={file} unfolded={index < unfolded} />
      ))}
      <More left={files.length - shown} of="file" onClick={() => setShown(shown * 2)} />
    </div>
  );
}

function howManyFit(files: FileChange[]): number {
  let lines = 0;
  const last = files.findIndex((file) => (lines += file.lines.length) > LINES_AT_ONCE);
  return last < 0 ? files.length : last + 1;
}

function File({ file, unfolded }: { file: FileChange; unfolded: boolean }) {
  const [open, setOpen] = useState(unfolded);
  const [shown, setShown] = useState(LINES_AT_ONCE);
  return (
    <details
      className="hx-card"
      aria-label={file.path}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <code>{revealed(file.path)}</code>
        {file.notes.map((note) => (
          <span key={note} className="hx-note">
            {revealed(note)}
          </span>
        ))}
        {file.lines.length > 0 && <Counts {...file} />}
      </summary>
      {open && file.lines.slice(0, shown).map((line, index) => <Row key={index} {...line} />)}
      <More left={file.lines.length - shown} of="line" onClick={() => setShown(shown * 2)} />
    </details>
  );
}

const TAGS = { added: "ins", removed: "del", same: "span", hunk: "span" } as const;

/** The style sheet draws the numbers and signs, so that copied lines are only code. */
function Row({ kind, text, before, after }: Line) {
  const Tag = TAGS[kind];
  return (
    <div className="hx-diff-line" data-kind={kind} data-before={before} data-after={after}>
      <Tag>{revealed(text)}</Tag>
    </div>
  );
}

function Counts({ added, removed }: Pick<FileChange, "added" | "removed">) {
  return (
    <span className="hx-diff-counts">
      <span data-kind="added">+{added}</span> <span data-kind="removed">−{removed}</span>
    </span>
  );
}

function More({ left, of, onClick }: { left: number; of: string; onClick: () => void }) {
  if (left <= 0) return null;
  return (
    <button className="hx-button" onClick={onClick}>
      Show more ({counted(left, of)} left)
    </button>
  );
}

/** Characters that are invisible, or that reorder others, could hide code from its reviewer. */
function revealed(text: string): string {
  return text.replace(/\r$/, "␍").replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}
