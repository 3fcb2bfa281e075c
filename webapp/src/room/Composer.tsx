import "./composer.css";

import { ArrowUp, Paperclip, X } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";

import { namesIn } from "../markdown/mentions";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import { isIn, titleOf } from "./channels";
import { chat } from "./chat";
import { CouncilButton } from "./CouncilButton";
import { useRoom } from "./directory";
import { isBlank, useDraft } from "./drafts";
import { hasKeyboard, meansSend } from "./keys";
import type { Channel, Place } from "./types";
import { TypingLine } from "./TypingLine";
import { useCompletion } from "./useCompletion";
import { useSending } from "./useSending";
import { useDrop, useUploads } from "./useUploads";

interface Props {
  channel: Channel;
  place: Place;
}

export function Composer(props: Props) {
  if (!props.channel.archived) return <MessageBox {...props} />;
  return <p className="archived">This channel is archived, so it can only be read.</p>;
}

function MessageBox({ channel, place }: Props) {
  const room = useRoom();
  const [draft, changeDraft] = useDraft(place);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState(0);
  const sending = useSending(place);
  const uploads = useUploads(channel.id, draft.files.length, (file) =>
    changeDraft(({ files }) => ({ files: [...files, file] })),
  );
  const dropping = useDrop(box, uploads.add);

  const completion = useCompletion(channel, draft.text.slice(0, caret), (typed, name) => {
    const head = `${draft.text.slice(0, caret - typed.length)}${name} `;
    flushSync(() => {
      changeDraft(({ text }) => ({ text: head + text.slice(caret).replace(/^[\w-]* ?/, "") }));
      setCaret(head.length);
    });
    box.current?.setSelectionRange(head.length, head.length);
  });

  const ready = !uploads.pending.length && !isBlank(draft);
  function send() {
    if (!ready) return;
    uploads.dismiss();
    sending.send();
  }

  const label = place.thread
    ? "Reply"
    : `Message ${channel.kind === "channel" ? "#" : ""}${titleOf(channel, room)}`;
  return (
    <div className="composer">
      <TypingLine place={place} />
      <Problem text={sending.problem ?? uploads.problem} />
      <AbsentSeats channel={channel} text={draft.text} />
      <div className="message-box" data-dropping={dropping}>
        {completion.list}
        <ul className="draft-files" aria-label="Attachments">
          {draft.files.map((file) => (
            <li key={file.id}>
              <bdi className="ellipsis">{file.name}</bdi>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() =>
                  changeDraft(({ files }) => ({ files: files.filter(({ id }) => id !== file.id) }))
                }
              />
            </li>
          ))}
          {uploads.pending.map((file, index) => (
            <li key={index} aria-busy>
              <span className="ellipsis">Uploading {file.name}…</span>
            </li>
          ))}
        </ul>
        <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
        <textarea
          ref={box}
          rows={Math.min(draft.text.split("\n").length, 10)}
          aria-label={label}
          placeholder={label}
          aria-autocomplete="list"
          {...completion.aria}
          autoFocus={hasKeyboard()}
          data-autofocus={hasKeyboard()}
          value={draft.text}
          onChange={({ target }) => {
            changeDraft(() => ({ text: target.value }));
            setCaret(target.selectionStart);
          }}
          onSelect={(event) => setCaret(event.currentTarget.selectionStart)}
          onKeyDown={(event) => {
            if (completion.handleKey(event) || !meansSend(event)) return;
            event.preventDefault();
            send();
          }}
          onPaste={(event) => {
            // A spreadsheet's cells come as text and as a picture of it.
            const { files, types } = event.clipboardData;
            if (!files.length || (types.includes("text/plain") && types.includes("text/html")))
              return;
            event.preventDefault();
            uploads.add(files);
          }}
        />
        <div className="hx-row">
          {room.me.operator && !place.thread && channel.kind !== "direct" && (
            <CouncilButton
              channel={channel.id}
              draft={draft.text}
              onOpened={() => changeDraft(() => ({ text: "" }))}
            />
          )}
          <IconButton
            icon={ArrowUp}
            label="Send"
            className="send"
            disabled={!ready}
            onClick={send}
          />
        </div>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            uploads.add(target.files);
            target.value = "";
          }}
        />
      </div>
    </div>
  );
}

function AbsentSeats({ channel, text }: { channel: Channel; text: string }) {
  const { users, refresh } = useRoom();
  const task = useTask();
  const mentioned = namesIn(text);
  const absent = users.filter(
    (user) => user.kind === "seat" && mentioned.includes(user.name) && !isIn(channel, user),
  );
  return absent.map(({ name }) => (
    <div key={name} className="absent-seat" role="status">
      <span>@{name} is not in this channel, so it will not answer.</span>
      {channel.kind === "channel" && (
        <button
          className="hx-button"
          onClick={() => task.run(() => chat.setMember(channel.id, name, true).then(refresh))}
        >
          Add {name}
        </button>
      )}
      <Problem text={task.problem} />
    </div>
  ));
}
