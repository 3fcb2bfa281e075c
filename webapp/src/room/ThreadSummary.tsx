import { useEffect, useState } from "react";

import { hrefOf } from "../session/route";
import { Avatar } from "../ui/Avatar";
import { counted } from "../ui/words";
import { chat } from "./chat";
import type { Post } from "./types";
import { useInView } from "./useInView";

/** Quotes the latest reply, since a seat's notice that no answer is coming arrives as one. */
export function ThreadSummary({ root }: { root: Post }) {
  const [ref, { seen }] = useInView();
  const [latest, setLatest] = useState<Post>();
  useEffect(() => {
    if (!seen) return;
    let wanted = true;
    chat.thread(root.id).then(
      (posts) => {
        if (wanted) setLatest(posts.findLast((post) => !post.deleted));
      },
      () => undefined, // the count still shows
    );
    return () => {
      wanted = false;
    };
  }, [seen, root.id, root.changed_at]);

  return (
    <a ref={ref} className="thread-summary" href={hrefOf("channel", root.channel, root.id)}>
      <b>{counted(root.replies, "reply", "replies")}</b>
      {latest && (
        <>
          <Avatar {...latest.author} small />
          <span className="ellipsis">
            <strong>{latest.author.name}</strong>{" "}
            {latest.text.slice(0, 200).replaceAll(/`|\*\*/g, "") || latest.files[0]?.name}
          </span>
        </>
      )}
    </a>
  );
}
