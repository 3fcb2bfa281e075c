import { useState } from "react";

import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import { chat } from "./chat";
import { meansSend } from "./keys";
import type { Post } from "./types";

export function PostEditor({ post, onDone }: { post: Post; onDone: () => void }) {
  const [text, setText] = useState(post.text);
  const task = useTask();
  const save = () =>
    text === post.text ? onDone() : task.run(() => chat.edit(post.id, text).then(onDone));
  return (
    <div className="post-editor">
      <textarea
        className="hx-input"
        aria-label="Edit the message"
        autoFocus
        value={text}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (!meansSend(event)) return;
          event.preventDefault();
          save();
        }}
      />
      <Problem text={task.problem} />
      <div className="hx-buttons">
        <button className="hx-button" onClick={onDone}>
          Cancel
        </button>
        <button className="hx-button" data-tone="primary" onClick={save}>
          Save
        </button>
      </div>
    </div>
  );
}
