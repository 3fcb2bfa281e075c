import type { FileInfo } from "@mattermost/types/files";
import { Landmark, LibraryBig } from "lucide-react";
import { lazy, useEffect, useRef } from "react";

import { useSignal } from "../session/signal";
import { Dialog } from "../ui/Dialog";
import { closeDialog, dialog } from "./dialog";
import { FileChoice } from "./FileChoice";
import { Island } from "./Island";
import { choose, toKeep } from "./library";
import type { EditorProps } from "./mattermost";
import { useOverview } from "./overview";

const Builder = lazy(() => import("./Builder"));

export function Composer(editor: EditorProps) {
  const overview = useOverview();
  const { channelId, fileInfos } = editor.draft;
  const seats = overview?.seated[channelId];
  if (!overview || !seats) return null;
  return (
    <Island place="composer">
      {overview.me.operator && seats > 1 && <CouncilButton {...editor} />}
      {fileInfos.length > 0 && <FilesButton files={fileInfos} />}
    </Island>
  );
}

function CouncilButton({ draft, updateText }: EditorProps) {
  // An older `updateText` would bring back its own draft, without a file that has since arrived.
  const update = useRef(updateText);
  useEffect(() => {
    update.current = updateText;
  });
  const clear = () => update.current("");
  const build = () =>
    dialog.set(<Builder channel={draft.channelId} draft={draft.message} onOpened={clear} />);
  return (
    <button type="button" title="Put this to a council of seats" onClick={build}>
      <Landmark /> Council
    </button>
  );
}

function FilesButton({ files }: { files: FileInfo[] }) {
  const chosen = useSignal(toKeep);
  const count = files.filter(({ id }) => chosen.includes(id)).length;
  return (
    <button
      type="button"
      title="Choose whether Helix keeps the attached files"
      data-active={count > 0}
      onClick={() => dialog.set(<FilesDialog files={files} />)}
    >
      <LibraryBig /> {count ? `${count} for the library` : "This message only"}
    </button>
  );
}

function FilesDialog({ files }: { files: FileInfo[] }) {
  const chosen = useSignal(toKeep);
  return (
    <Dialog title="Attached files" className="hx-files-dialog" onClose={closeDialog}>
      <p className="hx-note">
        A seat reads a file for the message that carries it. In this channel’s library, seats can
        find it later too.
      </p>
      {files.map(({ id, name }) => (
        <FileChoice
          key={id}
          name={name}
          keeps={chosen.includes(id)}
          onChoose={(keeps) => choose(id, keeps)}
        />
      ))}
      <div className="hx-buttons">
        <button type="button" className="hx-button" data-tone="primary" onClick={closeDialog}>
          Done
        </button>
      </div>
    </Dialog>
  );
}
