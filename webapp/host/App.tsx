import type { FileInfo, FileUploadResponse } from "@mattermost/types/files";
import { useState } from "react";

import { useSignal } from "../src/session/signal";
import { options, TEAM } from "./page";
import { removePlugins, slots } from "./plugins";
import { api } from "./server";
import { navigate, panelIsOpen, state } from "./store";

const theme = { centerChannelBg: options.get("theme") === "dark" ? "#191b1f" : "#ffffff" };

export function App() {
  const { Root, SidebarHeader, panel } = useSignal(slots);
  const isOpen = useSignal(panelIsOpen);
  return (
    <>
      <div id="SidebarContainer">
        <h2>Mattermost</h2>
        <div className="sidebar--left__icons">{SidebarHeader && <SidebarHeader />}</div>
        <ChannelList />
        <button onClick={removePlugins}>Disable plugins</button>
      </div>
      <Centre />
      {isOpen && panel && (
        <aside id="rhsContainer">
          <h2>{panel.title}</h2>
          <panel.Component />
        </aside>
      )}
      {Root && <Root theme={theme} />}
    </>
  );
}

function ChannelList() {
  const { channels } = useSignal(state).channels;
  return (
    <ul className="SidebarNavContainer" aria-label="Flat list">
      {Object.values(channels).map(({ id, name, display_name, type }) => (
        <li key={id} className="SidebarChannel">
          <a id={`sidebarItem_${name}`} onClick={() => void navigate(`/${TEAM}/channels/${name}`)}>
            {type === "D" ? "A direct message" : display_name}
          </a>
        </li>
      ))}
    </ul>
  );
}

function Centre() {
  const { Attachment, button } = useSignal(slots);
  const { channels, posts } = useSignal(state);
  const id = channels.currentChannelId;
  const shown = Object.values(posts.posts)
    .filter((post) => post.channel_id === id && !post.type && !post.delete_at)
    .sort((a, b) => a.create_at - b.create_at);
  return (
    <main>
      <header>
        <h1>{channels.channels[id]?.display_name}</h1>
        {button && (
          <button aria-label={button.tooltip} onClick={button.action}>
            {button.icon}
          </button>
        )}
      </header>
      <div className="posts">
        {shown.map((post) => (
          <article key={post.id} id={`post_${post.id}`}>
            <div className="markdown">{post.message}</div>
            {Attachment && <Attachment postId={post.id} />}
          </article>
        ))}
      </div>
      <Editor key={id} channelId={id} />
    </main>
  );
}

function Editor({ channelId }: { channelId: string }) {
  const { EditorAction } = useSignal(slots);
  const empty = { channelId, message: "", fileInfos: [] as FileInfo[] };
  const [draft, setDraft] = useState(empty);
  const updateText = (message: string) => setDraft({ ...draft, message });

  async function attach(files: FileList | null) {
    const form = new FormData();
    form.append("channel_id", channelId);
    for (const file of files ?? []) form.append("files", file);
    const { file_infos } = await api<FileUploadResponse>("POST", "/files", form);
    setDraft((old) => ({ ...old, fileInfos: [...old.fileInfos, ...file_infos] }));
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const file_ids = draft.fileInfos.map(({ id }) => id);
        void api("POST", "/posts", { channel_id: channelId, message: draft.message, file_ids });
        setDraft(empty);
      }}
    >
      <textarea
        aria-label="Message"
        value={draft.message}
        onChange={({ target }) => updateText(target.value)}
      />
      <footer>
        <label>
          Attach
          <input type="file" multiple hidden onChange={({ target }) => void attach(target.files)} />
        </label>
        {EditorAction && <EditorAction draft={draft} updateText={updateText} />}
        <button>Send</button>
      </footer>
    </form>
  );
}
