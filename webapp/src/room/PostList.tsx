import "./posts.css";

import { ArrowDown } from "lucide-react";
import { Fragment, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";

import type { ListedCouncil } from "../council/client";
import { Problem } from "../ui/Problem";
import { counted } from "../ui/words";
import { isNote } from "./channels";
import { useRoom } from "./directory";
import { dayOf, isSameDay } from "./format";
import { useLive } from "./live";
import { PostView } from "./PostView";
import type { Channel, Place, Post } from "./types";
import type { Feed } from "./useFeed";
import { useInView } from "./useInView";

const RUN_MS = 5 * 60_000;

interface Props {
  feed: Feed;
  place: Place;
  readOnly: boolean;
  unread?: Pick<Channel, "read_at" | "last_post_at">;
  councils?: ListedCouncil[];
  /** Shown above the very first post. */
  children?: ReactNode;
}

export function PostList({ feed, place, readOnly, unread, councils, children }: Props) {
  const { me, names } = useRoom();
  const { posts, loaded, complete, problem, loadMore } = feed;
  // The scroller is a reversed column: 0 is its end, and older posts arrive without a jump.
  const scroller = useRef<HTMLDivElement>(null);
  const showLatest = () => scroller.current?.scrollTo({ top: 0 });
  const [endRef, end] = useInView();

  useLive((event) => {
    if (event.type !== "post" || event.post.author.name !== me.name) return;
    const { channel, thread, created_at } = event.post;
    const isNew = created_at > (posts.at(-1)?.created_at ?? 0);
    if (isNew && channel === place.channel && thread === place.thread) showLatest();
  });

  const firstUnread =
    unread &&
    posts.find(
      (post) =>
        post.created_at > unread.read_at &&
        post.created_at <= unread.last_post_at &&
        post.author.name !== me.name &&
        !isNote(post),
    );

  function dividerAbove(post: Post, previous?: Post) {
    if (post === firstUnread) return <Divider text="New" fresh />;
    if (previous?.id === place.thread)
      return <Divider text={counted(posts.length - 1, "reply", "replies")} />;
    const sameDay = previous ? isSameDay(previous.created_at, post.created_at) : place.thread;
    return sameDay ? undefined : <Divider text={dayOf(post.created_at)} />;
  }

  return (
    <div className="post-list">
      <div ref={scroller} className="scroller">
        <div
          className="posts"
          role="log"
          aria-label="Messages"
          aria-busy={!loaded}
          onKeyDown={moveFocus}
        >
          {complete && children}
          {problem && (
            <div className="load-failure">
              <Problem text={problem} />
              <button className="hx-button" onClick={loadMore}>
                Try again
              </button>
            </div>
          )}
          {loaded && !complete && !problem && <Older key={posts[0]?.id} onReached={loadMore} />}
          {posts.map((post, index) => {
            const previous = posts[index - 1];
            const divider = dividerAbove(post, previous);
            return (
              <Fragment key={post.id}>
                {divider}
                <PostView
                  post={post}
                  me={me}
                  names={names}
                  readOnly={readOnly}
                  inThread={place.thread !== null}
                  continues={!divider && continues(previous, post)}
                  isLast={index === posts.length - 1}
                  council={councils?.find(({ thread }) => thread === post.id)}
                />
              </Fragment>
            );
          })}
          <div ref={endRef} className="posts-end" />
        </div>
      </div>
      {end.seen && !end.inView && (
        <button className="hx-button to-latest" onClick={showLatest}>
          <ArrowDown /> Latest
        </button>
      )}
    </div>
  );
}

function Older({ onReached }: { onReached: () => void }) {
  const [ref, { seen }] = useInView();
  useEffect(() => {
    if (seen) onReached();
  }, [seen, onReached]);
  return (
    <p ref={ref} className="older">
      Loading older messages…
    </p>
  );
}

function Divider({ text, fresh }: { text: string; fresh?: boolean }) {
  return (
    <p className="divider" data-fresh={fresh}>
      {text}
    </p>
  );
}

function continues(previous: Post | undefined, post: Post): boolean {
  return (
    previous?.author.name === post.author.name &&
    !previous.replies &&
    post.created_at - previous.created_at < RUN_MS
  );
}

/** Tab stops at the last post only; the arrows move among the rest. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  const articles = Array.from(event.currentTarget.querySelectorAll("article"));
  const index = articles.indexOf(event.target as HTMLElement);
  if (index < 0) return;
  event.preventDefault();
  articles[index + step]?.focus();
}
