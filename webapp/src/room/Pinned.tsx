import { Hand } from "lucide-react";

import type { ListedCouncil } from "../council/client";
import { isSitting } from "../council/phases";
import { hrefOf } from "../session/route";
import { CouncilLink } from "./CouncilLink";
import { waitingLine } from "./requests";
import type { Channel, Post } from "./types";
import { useFeed } from "./useFeed";

const LIVELY_MS = 60 * 60_000;
const MOST_WATCHED = 10;

interface Props {
  channel: Channel;
  posts: Post[];
  councils: ListedCouncil[];
}

/** What is going on in the channel's threads, however far their first posts have scrolled. */
export function Pinned({ channel, posts, councils }: Props) {
  const repliedAt = (post: Post) => post.last_reply_at ?? 0;
  const lively = posts
    .filter((post) => post.replies && repliedAt(post) > channel.last_post_at - LIVELY_MS)
    .sort((a, b) => repliedAt(b) - repliedAt(a))
    .slice(0, MOST_WATCHED);
  return (
    <nav className="pinned" aria-label="Going on" aria-live="polite">
      {lively.map((root) => (
        <Waiting key={root.id} root={root} />
      ))}
      {councils.filter(isSitting).map((council) => (
        <CouncilLink key={council.id} council={council}>
          <span className="ellipsis">{council.question}</span>
        </CouncilLink>
      ))}
    </nav>
  );
}

function Waiting({ root }: { root: Post }) {
  const waiting = waitingLine(useFeed({ channel: root.channel, thread: root.id }).posts);
  if (!waiting) return null;
  return (
    <a className="thread-summary" href={hrefOf("channel", root.channel, root.id)}>
      <Hand className="waiting" />
      <strong className="ellipsis">{waiting}</strong>
      <b>Open the thread</b>
    </a>
  );
}
