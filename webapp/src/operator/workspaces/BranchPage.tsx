import { GitMerge, RotateCw } from "lucide-react";
import { useState } from "react";

import { Diff } from "../../diff/Diff";
import { FormDialog } from "../../ui/Dialog";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { NEVER_MS } from "../../ui/usePolled";
import { Empty, Section } from "../parts";
import { useReport } from "../useReport";
import type { NodeView } from "./view";
import { Warnings } from "./Warnings";

export function BranchPage({ client, node, branch }: NodeView & { branch: string }) {
  const which = { name: node.name, branch };
  const { data, problem, refresh } = useReport(client, "workspace.diff", which, NEVER_MS);
  const [merging, setMerging] = useState(false);
  const [merged, setMerged] = useState(false);
  const main = <code>{node.settings?.branch}</code>;
  const merge = async (commit: string) => {
    await client.perform("workspace.merge", { ...which, commit });
    setMerged(true);
    refresh();
  };
  return (
    <Section
      title={branch}
      hint={<>What it would bring to {main}</>}
      aside={
        <div className="hx-buttons">
          <IconButton icon={RotateCw} label="Refresh" onClick={refresh} />
          {data?.patch && (
            <button className="hx-button" data-tone="primary" onClick={() => setMerging(true)}>
              <GitMerge /> Merge
            </button>
          )}
        </div>
      }
    >
      <Problem text={problem} />
      {merged && <p role="status">Merged into {main}, and not yet pushed.</p>}
      {!data && !problem && <Empty>Reading…</Empty>}
      {data?.cut && (
        <Warnings
          of={[`The patch is too long to show whole, and Merge takes all of it: ${data.summary}.`]}
        />
      )}
      {data &&
        (data.patch ? <Diff patch={data.patch} /> : <Empty>Nothing is left to merge.</Empty>)}
      {data && merging && (
        <FormDialog
          title={`Merge ${branch}?`}
          verb="Merge"
          onSubmit={() => merge(data.commit)}
          onClose={() => setMerging(false)}
        >
          <p>The changes shown here go into Helix’s copy of {main}. Nothing is pushed.</p>
        </FormDialog>
      )}
    </Section>
  );
}
