import { Info, MessageSquare, Pencil, Route, SmilePlus, Trash2 } from "lucide-react";
import { memo, useRef, useState } from "react";

import type { ListedCouncil } from "../council/client";
import { Markdown } from "../markdown/Markdown";
import { go } from "../session/route";
import { Avatar } from "../ui/Avatar";
import { CopyButton } from "../ui/CopyButton";
import { FormDialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import { counted } from "../ui/words";
import { Attachment } from "./Attachment";
import { isNote } from "./channels";
import { chat } from "./chat";
import { CouncilLink } from "./CouncilLink";
import { clockOf, dayOf } from "./format";
import { PostEditor } from "./PostEditor";
import { EmojiPicker, Reactions } from "./Reactions";
import { awaitedBy } from "./requests";
import { ThreadSummary } from "./ThreadSummary";
import type { Directory, Post } from "./types";

interface Props {
  post: Post;
  me: Directory["me"];
  names: ReadonlySet<string>;
  readOnly: boolean;
  inThread: boolean;
  /** It follows on from its author's last, so it has no heading. */
  continues: boolean;
  isLast: boolean;
  /** The one that sits, or sat, in its thread. */
  council?: ListedCouncil;
}

export const PostView = memo(function PostView(props: Props) {
  const { post, me, names, readOnly, inThread, continues, isLast, council } = props;
  const [mode, setMode] = useState<"react" | "edit" | "delete">();
  const article = useRef<HTMLElement>(null);
  const task = useTask();
  const mine = post.author.kind === "person" && post.author.name === me.name;

  const done = () => {
    setMode(undefined);
    article.current?.focus();
  };
  const toggleReaction = (emoji: string) => {
    const has = post.reactions.some((r) => r.emoji === emoji && r.user === me.name);
    task.run(() => chat.react(post.id, emoji, !has));
    if (mode === "react") done();
  };

  return (
    <article
      ref={article}
      className="post"
      aria-label={`${post.author.name}, ${clockOf(post.created_at)}`}
      tabIndex={isLast ? 0 : -1}
      data-continues={continues}
      data-note={isNote(post)}
      data-waiting={Boolean(awaitedBy(post))}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !mode) return;
        event.preventDefault();
        done();
      }}
    >
      {isNote(post) && <Info />}
      {!continues && !isNote(post) && (
        <header>
          <Avatar {...post.author} />
          <strong className="ellipsis">{post.author.name}</strong>
          {post.author.kind === "seat" && <span className="hx-tag">seat</span>}
          <time title={dayOf(post.created_at)}>{clockOf(post.created_at)}</time>
        </header>
      )}
      {!mode && (
        <div className="post-actions" role="group" aria-label="Actions">
          {!readOnly && (
            <IconButton icon={SmilePlus} label="React" onClick={() => setMode("react")} />
          )}
          {!inThread && (
            <IconButton
              icon={MessageSquare}
              label="Reply in a thread"
              onClick={() => go("channel", post.channel, post.id)}
            />
          )}
          <CopyButton text={post.text} label="Copy the text" />
          {me.operator && (
            <IconButton
              icon={Route}
              label="Trace"
              onClick={() => go("operator", "turns", post.id)}
            />
          )}
          {!readOnly && mine && (
            <IconButton icon={Pencil} label="Edit" onClick={() => setMode("edit")} />
          )}
          {!readOnly && (mine || me.operator) && (
            <IconButton icon={Trash2} label="Delete" onClick={() => setMode("delete")} />
          )}
        </div>
      )}
      {mode === "react" && (
        <EmojiPicker onPick={toggleReaction} onLeave={() => setMode(undefined)} />
      )}
      {mode === "edit" ? (
        <PostEditor post={post} onDone={done} />
      ) : (
        <Markdown text={post.text} names={names} me={me.name} />
      )}
      {post.edited_at > 0 && <small className="hx-muted">edited</small>}
      {post.files.length > 0 && (
        <div className="attachments">
          {post.files.map((file) => (
            <Attachment key={file.id} file={file} />
          ))}
        </div>
      )}
      <Reactions post={post} disabled={readOnly} onToggle={toggleReaction} />
      {council && <CouncilLink council={council} />}
      {!inThread && post.replies > 0 && <ThreadSummary root={post} />}
      <Problem text={task.problem} />
      {mode === "delete" && (
        <FormDialog
          title="Delete this message?"
          verb="Delete"
          danger
          onSubmit={() => chat.remove(post.id)}
          onClose={done}
        >
          <p>
            {post.replies > 0 &&
              `Its thread of ${counted(post.replies, "reply", "replies")} goes with it. `}
            This cannot be undone.
          </p>
        </FormDialog>
      )}
    </article>
  );
});
