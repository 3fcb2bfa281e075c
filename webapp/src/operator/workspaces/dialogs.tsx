import { useState } from "react";

import { FormDialog } from "../../ui/Dialog";
import { ParentField, placesFor, TextField } from "./fields";
import type { NodeView } from "./view";

type Props = NodeView & { onClose: () => void };

export function RenameDialog({ client, node: { name }, onChanged, onClose }: Props) {
  const [to, setTo] = useState(name);
  return (
    <FormDialog
      title={`Rename ${name}`}
      verb="Rename"
      onSubmit={() => client.perform("workspace.rename", { name, to }).then(onChanged)}
      onClose={onClose}
    >
      <TextField label="Name" required value={to} onChange={setTo} />
    </FormDialog>
  );
}

export function MoveDialog({ client, node, nodes, onChanged, onClose }: Props) {
  const { name, kind } = node;
  const [parent, setParent] = useState(nodes.find(({ id }) => id === node.parent)?.name ?? "");
  const move = () => client.perform("workspace.move", { name, parent: parent || null });
  return (
    <FormDialog
      title={`Move ${name}`}
      verb="Move"
      onSubmit={() => move().then(onChanged)}
      onClose={onClose}
    >
      <ParentField
        kind={kind}
        places={placesFor(nodes, kind, node)}
        value={parent}
        onChange={setParent}
      />
    </FormDialog>
  );
}

export function CloseDialog({ client, node: { name }, onChanged, onClose }: Props) {
  return (
    <FormDialog
      title={`Close ${name}?`}
      verb="Close it"
      onSubmit={() => client.perform("workspace.close", { name }).then(onChanged)}
      onClose={onClose}
    >
      <p>Its seats’ programs end. The next message opens it again, with its conversations whole.</p>
    </FormDialog>
  );
}

export function ArchiveDialog({ client, node: { name }, onChanged, onClose }: Props) {
  return (
    <FormDialog
      title={`Archive ${name}?`}
      verb="Archive"
      danger
      onSubmit={() => client.perform("workspace.archive", { name }).then(onChanged)}
      onClose={onClose}
    >
      <p>
        It leaves the tree with all that is under it, and seats stop answering in its channels.
        Nothing is deleted, and it can be restored.
      </p>
    </FormDialog>
  );
}
