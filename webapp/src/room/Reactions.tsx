import { glyphOf } from "../markdown/emoji";
import { useRoom } from "./directory";
import { awaitedBy, VERDICTS } from "./requests";
import type { Post } from "./types";

const OFFERED = ["+1", "-1", "heart", "tada", "eyes", "white_check_mark", "x"];

/** What a seat means by each, on a message that asked it something. */
const FATES = new Map([
  ["hourglass_flowing_sand", "will get to it"],
  ["eyes", "is on it"],
  ["white_check_mark", "answered"],
  ["no_entry_sign", "was stopped"],
  ["x", "failed"],
]);

interface Props {
  post: Post;
  disabled: boolean;
  onToggle: (emoji: string) => void;
}

export function Reactions(props: Props) {
  return props.post.reactions.length ? <SomeReactions {...props} /> : null;
}

function SomeReactions({ post, disabled, onToggle }: Props) {
  const { me, users } = useRoom();
  const isSeat = (name: string) => users.some((user) => user.name === name && user.kind === "seat");
  const bySeats = post.reactions.filter(({ user }) => isSeat(user));
  const byPeople = post.reactions.filter(({ user }) => !isSeat(user));
  const fates = bySeats.filter(({ user }) => user !== post.author.name);
  const verdicts = awaitedBy(post) === "approval" ? [...VERDICTS.keys()] : [];
  return (
    <div className="reactions">
      {fates.map(({ emoji, user }) => (
        <p key={`${user} ${emoji}`} className="fate">
          <span aria-hidden>{glyphOf(emoji)}</span> {user} {FATES.get(emoji)}
        </p>
      ))}
      {[...new Set([...verdicts, ...byPeople.map(({ emoji }) => emoji)])].map((emoji) => {
        const people = byPeople.filter((r) => r.emoji === emoji).map((r) => r.user);
        const verdict = verdicts.includes(emoji) ? VERDICTS.get(emoji) : undefined;
        const label = verdict ?? `${emoji} from ${people.join(", ")}`;
        return (
          <button
            key={emoji}
            className={verdict && "hx-button"}
            aria-label={label}
            title={label}
            aria-pressed={people.includes(me.name)}
            disabled={disabled}
            onClick={() => onToggle(emoji)}
          >
            <span>{glyphOf(emoji)}</span> {verdict ?? people.length}
          </button>
        );
      })}
    </div>
  );
}

export function EmojiPicker({
  onPick,
  onLeave,
}: {
  onPick: (emoji: string) => void;
  onLeave: () => void;
}) {
  return (
    <div
      className="post-actions"
      role="group"
      aria-label="Reactions"
      onMouseDown={(event) => event.preventDefault()} // or Safari would take the focus away first
      onBlur={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget)) onLeave();
      }}
    >
      {OFFERED.map((emoji, index) => (
        <button
          key={emoji}
          className="hx-icon-button"
          aria-label={emoji}
          autoFocus={index === 0}
          onClick={() => onPick(emoji)}
        >
          {glyphOf(emoji)}
        </button>
      ))}
    </div>
  );
}
