import { ClipboardList, Landmark, Users, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";

import type { ListedCouncil } from "../council/client";
import { go } from "../session/route";
import { ownerOf } from "../tree/nodes";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { ChannelIcon } from "./ChannelIcon";
import { isIn, isNote, isUnread, titleOf } from "./channels";
import { Composer } from "./Composer";
import { CouncilPane } from "./CouncilPane";
import { routeTo, useCouncils } from "./councils";
import { useRoom } from "./directory";
import { Introduction } from "./Introduction";
import { onEscape } from "./keys";
import { MembersDialog } from "./MembersDialog";
import { OrderPane } from "./OrderPane";
import { Pinned } from "./Pinned";
import { PostList } from "./PostList";
import type { Channel } from "./types";
import { useFeed } from "./useFeed";
import { Whereabouts } from "./Whereabouts";

interface Props {
  channel: Channel;
  thread?: string;
  /** Where the thread and its council do not both fit. */
  councilInFront: boolean;
  showsOrder: boolean;
  menu: ReactNode;
}

export function ChannelView({ channel, thread, councilInFront, showsOrder, menu }: Props) {
  const room = useRoom();
  const place = { channel: channel.id, thread: null };
  const feed = useFeed(place);
  const councils = useCouncils(channel.id);
  const council = councils.find((each) => each.thread === thread);
  const order = ownerOf(room.tree, channel.id)?.order;
  const [showMembers, setShowMembers] = useState(false);
  // What was unread on entering stays marked until one leaves.
  const [onEntering] = useState(channel);
  useMarkRead(channel);

  const pane = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!thread && document.activeElement === document.body)
      pane.current?.querySelector<HTMLElement>("[data-autofocus=true]")?.focus();
  }, [thread]);

  return (
    <>
      <section ref={pane} className="pane" aria-label="Channel">
        <header className="pane-header">
          {menu}
          <ChannelIcon channel={channel} />
          <div className="pane-title">
            <h1 className="ellipsis">{titleOf(channel, room)}</h1>
            <Whereabouts channel={channel.id} />
          </div>
          {order && (
            <button className="hx-button" onClick={() => go("channel", channel.id, "", "order")}>
              <ClipboardList /> Order {order}
            </button>
          )}
          <button className="hx-button" aria-label="Members" onClick={() => setShowMembers(true)}>
            <Users /> {room.users.filter((user) => isIn(channel, user)).length}
          </button>
        </header>
        <Pinned channel={channel} posts={feed.posts} councils={councils} />
        <PostList
          feed={feed}
          place={place}
          readOnly={channel.archived}
          unread={onEntering}
          councils={councils}
        >
          <Introduction channel={channel} empty={feed.posts.every(isNote)} />
        </PostList>
        <Composer channel={channel} place={place} />
      </section>
      {council && <CouncilPane council={council} inFront={councilInFront} />}
      {thread && <ThreadPanel key={thread} channel={channel} thread={thread} council={council} />}
      {order && showsOrder && <OrderPane channel={channel.id} order={order} />}
      {showMembers && <MembersDialog channel={channel} onClose={() => setShowMembers(false)} />}
    </>
  );
}

interface ThreadProps {
  channel: Channel;
  thread: string;
  council?: ListedCouncil;
}

function ThreadPanel({ channel, thread, council }: ThreadProps) {
  const place = { channel: channel.id, thread };
  const feed = useFeed(place);
  const close = () => go("channel", channel.id);
  return (
    <section className="pane thread" aria-label="Thread" onKeyDown={onEscape(close)}>
      <header className="pane-header">
        <h2>Thread</h2>
        {council && (
          <button className="hx-button when-narrow" onClick={() => go(...routeTo(council))}>
            <Landmark /> Council {council.id}
          </button>
        )}
        <IconButton icon={X} label="Close the thread" onClick={close} />
      </header>
      <PostList feed={feed} place={place} readOnly={channel.archived}>
        {feed.gone && <Problem text="this thread has been deleted" />}
      </PostList>
      <Composer channel={channel} place={place} />
    </section>
  );
}

function useMarkRead(channel: Channel) {
  const { markRead } = useRoom();
  const { id, last_post_at } = channel;
  const unread = isUnread(channel);
  useEffect(() => {
    if (!unread) return;
    const mark = () => {
      if (!document.hidden) markRead(id, last_post_at);
    };
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [id, last_post_at, unread, markRead]);
}
