import { Archive, ArchiveRestore, FolderInput, Pencil, Power } from "lucide-react";
import { useState } from "react";

import { KIND_NAMES } from "../../tree/kinds";
import { Problem } from "../../ui/Problem";
import { useTask } from "../../ui/useTask";
import { Facts, Section } from "../parts";
import { Branches } from "./Branches";
import { Channels } from "./Channels";
import { ArchiveDialog, CloseDialog, MoveDialog, RenameDialog } from "./dialogs";
import { ProjectSettings } from "./ProjectSettings";
import type { NodeView } from "./view";

const ACTIONS = [
  { title: "Rename", Icon: Pencil, Dialog: RenameDialog },
  { title: "Move", Icon: FolderInput, Dialog: MoveDialog, notFor: "order" },
  { title: "Close", Icon: Power, Dialog: CloseDialog, notFor: "order" },
  { title: "Archive", Icon: Archive, Dialog: ArchiveDialog },
];

export function NodePage(props: NodeView & { onOpenBranch: (branch: string) => void }) {
  const { client, node, onChanged } = props;
  const { name, kind, archived, settings } = node;
  const [asking, setAsking] = useState<(typeof ACTIONS)[number]>();
  const task = useTask();
  const restore = () => client.perform("workspace.restore", { name }).then(onChanged);
  return (
    <>
      <Section title={name} hint={`${KIND_NAMES[kind]}${archived ? ", archived" : ""}`}>
        <div className="hx-row">
          {archived ? (
            <button className="hx-button" data-tone="primary" onClick={() => task.run(restore)}>
              <ArchiveRestore /> Restore
            </button>
          ) : (
            ACTIONS.filter(({ notFor }) => notFor !== kind).map((action) => (
              <button key={action.title} className="hx-button" onClick={() => setAsking(action)}>
                <action.Icon /> {action.title}
              </button>
            ))
          )}
        </div>
        <Problem text={task.problem} />
        {settings && (
          <div className="hx-card hx-whence">
            <Facts
              facts={{
                ...(settings.repository
                  ? { Repository: settings.repository, Branch: settings.branch }
                  : { Directory: settings.directory ?? "Its own" }),
                Host: settings.host ?? "This machine",
              }}
            />
          </div>
        )}
        {asking && <asking.Dialog {...props} onClose={() => setAsking(undefined)} />}
      </Section>
      <Channels {...props} />
      {settings?.repository && <Branches {...props} />}
      {settings && !archived && <ProjectSettings {...props} settings={settings} />}
    </>
  );
}
