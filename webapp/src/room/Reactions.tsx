import type { Post } from "./types";

const OFFERED = {
  "+1": "👍",
  "-1": "👎",
  heart: "❤️",
  tada: "🎉",
  eyes: "👀",
  white_check_mark: "✅",
  x: "❌",
};
const GLYPHS = new Map(
  Object.entries({
    ...OFFERED,
    hourglass_flowing_sand: "⏳",
    gear: "⚙️",
    warning: "⚠️",
    repeat: "🔁",
    octagonal_sign: "🛑",
  }),
);

interface Props {
  post: Post;
  me: string;
  disabled: boolean;
  onToggle: (emoji: string) => void;
}

export function Reactions({ post, me, disabled, onToggle }: Props) {
  if (!post.reactions.length) return null;
  return (
    <div className="reactions">
      {[...new Set(post.reactions.map((reaction) => reaction.emoji))].map((emoji) => {
        const users = post.reactions.filter((r) => r.emoji === emoji).map((r) => r.user);
        const label = `${emoji} from ${users.join(", ")}`;
        return (
          <button
            key={emoji}
            aria-label={label}
            title={label}
            aria-pressed={users.includes(me)}
            disabled={disabled}
            onClick={() => onToggle(emoji)}
          >
            <span>{GLYPHS.get(emoji) ?? `:${emoji}:`}</span> {users.length}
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
      {Object.entries(OFFERED).map(([emoji, glyph], index) => (
        <button
          key={emoji}
          className="hx-icon-button"
          aria-label={emoji}
          autoFocus={index === 0}
          onClick={() => onPick(emoji)}
        >
          {glyph}
        </button>
      ))}
    </div>
  );
}
