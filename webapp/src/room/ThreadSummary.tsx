import { Hand } from "lucide-react";

import { withEmoji } from "../markdown/emoji";
import { hrefOf } from "../session/route";
import { Avatar } from "../ui/Avatar";
import { counted } from "../ui/words";
import { waitingLine } from "./requests";
import type { Post } from "./types";
import { useFeed } from "./useFeed";
import { useInView } from "./useInView";

export function ThreadSummary({ root }: { root: Post }) {
  const [ref, { seen }] = useInView();
  return (
    <a ref={ref} className="thread-summary" href={hrefOf("channel", root.channel, root.id)}>
      <b>{counted(root.replies, "reply", "replies")}</b>
      {seen && <Latest root={root} />}
    </a>
  );
}

/** Quotes the latest reply, since a seat's notice that no answer is coming arrives as one. */
function Latest({ root }: { root: Post }) {
  const { posts } = useFeed({ channel: root.channel, thread: root.id });
  const waiting = waitingLine(posts);
  if (waiting) {
    return (
      <>
        <Hand className="waiting" /> <strong className="ellipsis">{waiting}</strong>
      </>
    );
  }
  const latest = posts.at(-1);
  if (!latest) return null;
  const gist = withEmoji(latest.text.slice(0, 200)).replaceAll(/`|\*\*|^#+ /g, "");
  return (
    <>
      <Avatar {...latest.author} small />
      <span className="ellipsis">
        <strong>{latest.author.name}</strong> {gist || latest.files[0]?.name}
      </span>
    </>
  );
}
