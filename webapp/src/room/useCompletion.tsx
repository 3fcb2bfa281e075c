import { type KeyboardEvent, useId, useState } from "react";

import { isIn } from "./channels";
import { useRoom } from "./directory";
import type { Channel, User } from "./types";
import { UserLabel } from "./UserLabel";

const MOST_SHOWN = 8;

/** Offers names for the `@word` that ends the text before the caret. */
export function useCompletion(
  channel: Channel,
  beforeCaret: string,
  complete: (typed: string, name: string) => void,
) {
  const { users, me } = useRoom();
  const id = useId();
  const [choice, setChoice] = useState<{ at: string; index: number; dismissed?: true }>();
  if (choice && choice.at !== beforeCaret) setChoice(undefined);

  const typed = choice?.dismissed ? undefined : /(?<![\w@])@([\w.-]*)$/.exec(beforeCaret)?.[1];
  const rank = (user: User) => (isIn(channel, user) ? 0 : 2) + (user.kind === "seat" ? 0 : 1);
  const offers = users
    .filter(
      ({ name }) => typed !== undefined && name !== me.name && name.startsWith(typed.toLowerCase()),
    )
    .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name))
    .slice(0, MOST_SHOWN);
  const index = choice?.index ?? 0;
  const selected = offers[index];
  const pick = (user: User) => complete(typed ?? "", user.name);

  /** Says whether the key was for the list. */
  function handleKey(event: KeyboardEvent): boolean {
    if (!selected || event.shiftKey || event.nativeEvent.isComposing) return false;
    const step = { ArrowDown: 1, ArrowUp: offers.length - 1 }[event.key];
    if (step !== undefined) setChoice({ at: beforeCaret, index: (index + step) % offers.length });
    else if (event.key === "Escape") setChoice({ at: beforeCaret, index, dismissed: true });
    else if (event.key === "Enter" || event.key === "Tab") pick(selected);
    else return false;
    event.preventDefault();
    return true;
  }

  const list = selected && (
    <ul id={id} className="completions" role="listbox" aria-label="Names">
      {offers.map((user) => (
        <li
          key={user.name}
          id={id + user.name}
          role="option"
          aria-selected={user === selected}
          onMouseDown={(event) => event.preventDefault()} // the box keeps the focus
          onClick={() => pick(user)}
        >
          <UserLabel user={user} />
          {!isIn(channel, user) && <small className="hx-muted">not in this channel</small>}
        </li>
      ))}
    </ul>
  );
  const aria = selected && { "aria-controls": id, "aria-activedescendant": id + selected.name };
  return { list, aria, handleKey };
}
