import type { KeyboardEvent } from "react";

/** Every row is a button or a link that Tab reaches. The arrow keys are the quicker way. */
export function followArrows(event: KeyboardEvent<HTMLElement>) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const row = event.target as HTMLElement;
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>(".hx-tree-row")];
  const at = rows.indexOf(row);
  const expanded = row.getAttribute("aria-expanded");
  const parent = row.closest("ul")?.previousElementSibling as HTMLElement | null;
  const moves: Record<string, (() => void) | undefined> = {
    ArrowDown: () => rows[at + 1]?.focus(),
    ArrowUp: () => rows[at - 1]?.focus(),
    Home: () => rows[0]?.focus(),
    End: () => rows.at(-1)?.focus(),
    ArrowRight: () => {
      if (expanded === "false") row.click();
      else row.nextElementSibling?.querySelector<HTMLElement>(".hx-tree-row")?.focus();
    },
    ArrowLeft: () => {
      if (expanded === "true") row.click();
      else if (event.currentTarget.contains(parent)) parent?.focus();
    },
  };
  const move = moves[event.key];
  if (!move || at < 0) return;
  event.preventDefault();
  move();
}
