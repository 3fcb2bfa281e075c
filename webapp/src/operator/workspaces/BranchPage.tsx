import { GitMerge } from "lucide-react";
import { useState } from "react";

import { Diff } from "../../diff/Diff";
import { FormDialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { SELDOM_MS } from "../../ui/usePolled";
import { Empty, Section } from "../parts";
import { useReport } from "../useReport";
import type { NodeView } from "./view";

export function BranchPage({ client, node, branch }: NodeView & { branch: string }) {
  const which = { name: node.name, branch };
  const { data, problem, refresh } = useReport(client, "workspace.diff", which, SELDOM_MS);
  const [merging, setMerging] = useState(false);
  const [merged, setMerged] = useState(false);
  const main = <code>{node.settings?.branch}</code>;
  const merge = async () => {
    await client.perform("workspace.merge", which);
    setMerged(true);
    refresh();
  };
  return (
    <Section
      title={branch}
      hint={<>What it would bring to {main}</>}
      aside={
        data?.patch && (
          <button className="hx-button" data-tone="primary" onClick={() => setMerging(true)}>
            <GitMerge /> Merge
          </button>
        )
      }
    >
      <Problem text={problem} />
      {merged && <p role="status">Merged into {main}, and not yet pushed.</p>}
      {data &&
        (data.patch ? <Diff patch={data.patch} /> : <Empty>Nothing is left to merge.</Empty>)}
      {merging && (
        <FormDialog
          title={`Merge ${branch}?`}
          verb="Merge"
          onSubmit={merge}
          onClose={() => setMerging(false)}
        >
          <p>Its changes go into Helix’s copy of {main}. Nothing is pushed.</p>
        </FormDialog>
      )}
    </Section>
  );
}
