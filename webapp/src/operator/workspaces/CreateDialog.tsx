import { useState } from "react";

import { KIND_NAMES } from "../../tree/kinds";
import type { Kind } from "../../tree/nodes";
import { FormDialog } from "../../ui/Dialog";
import type { Draft, Workspace } from "./client";
import { ParentField, placesFor, TextField } from "./fields";

interface Props {
  nodes: Workspace[];
  onCreate: (draft: Draft) => Promise<unknown>;
  onClose: () => void;
}

export function CreateDialog({ nodes, onCreate, onClose }: Props) {
  const [draft, setDraft] = useState<Draft>({ name: "", kind: "project" });
  const { name, kind } = draft;
  const field = (key: keyof Draft) => ({
    value: draft[key] ?? "",
    onChange: (text: string) => setDraft({ ...draft, [key]: text || undefined }),
  });
  return (
    <FormDialog
      title={`New ${KIND_NAMES[kind].toLowerCase()}`}
      verb="Create"
      onSubmit={() => onCreate(draft)}
      onClose={onClose}
    >
      <TextField label="Name" required {...field("name")} />
      <fieldset className="hx-choices hx-kinds">
        <legend>Kind</legend>
        {Object.entries(KIND_NAMES).map(([each, title]) => (
          <label key={each} className="hx-choice">
            <input
              type="radio"
              name="kind"
              checked={each === kind}
              onChange={() => setDraft({ name, kind: each as Kind })}
            />
            {title}
          </label>
        ))}
      </fieldset>
      <ParentField kind={kind} places={placesFor(nodes, kind)} {...field("parent")} />
      {kind === "project" && (
        <>
          <TextField
            label="Repository or directory"
            placeholder="A new, empty directory"
            {...field("source")}
          />
          <TextField label="Branch" placeholder="The repository’s own" {...field("branch")} />
          <TextField label="SSH host" placeholder="This machine" {...field("host")} />
        </>
      )}
    </FormDialog>
  );
}
