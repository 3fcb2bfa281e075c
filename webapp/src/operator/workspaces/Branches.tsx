import { ArrowDownToLine, ArrowUpFromLine, RotateCw } from "lucide-react";
import { useState } from "react";

import { FormDialog } from "../../ui/Dialog";
import { IconButton } from "../../ui/IconButton";
import { Problem } from "../../ui/Problem";
import { NEVER_MS } from "../../ui/usePolled";
import { useTask } from "../../ui/useTask";
import { counted } from "../../ui/words";
import { Empty, Section, Table } from "../parts";
import { useReport } from "../useReport";
import type { NodeView } from "./view";

export function Branches(props: NodeView & { onOpenBranch: (branch: string) => void }) {
  const { client, node, onOpenBranch } = props;
  const { name, settings } = node;
  // Each reading runs git in every worktree.
  const report = useReport(client, "workspace.branches", { name }, NEVER_MS);
  const [pushing, setPushing] = useState(false);
  const [news, setNews] = useState<string>();
  const task = useTask();
  const exchange = async (action: "workspace.fetch" | "workspace.push", done: string) => {
    setNews(undefined);
    await client.perform(action, { name });
    setNews(done);
    report.refresh();
  };
  const fetchNow = () => {
    if (!task.busy) task.run(() => exchange("workspace.fetch", "Fetched."));
  };

  return (
    <Section
      title="Branches"
      hint="One per conversation."
      aside={
        <div className="hx-buttons">
          <IconButton icon={RotateCw} label="Refresh" onClick={report.refresh} />
          <button className="hx-button" aria-busy={task.busy} onClick={fetchNow}>
            <ArrowDownToLine /> Fetch
          </button>
          <button className="hx-button" onClick={() => setPushing(true)}>
            <ArrowUpFromLine /> Push
          </button>
        </div>
      }
    >
      <Problem text={task.problem ?? report.problem} />
      {news && <p role="status">{news}</p>}
      {!report.data && !report.problem && <Empty>Reading…</Empty>}
      {report.data?.length === 0 && <Empty>No seat has worked here yet.</Empty>}
      {Boolean(report.data?.length) && (
        <Table columns={["Branch", "Conversation", "Not merged"]}>
          {report.data?.map(({ branch, seat, room, ahead, files, problem }) => (
            <tr key={branch}>
              <th scope="row">
                <button className="hx-link" onClick={() => onOpenBranch(branch)}>
                  {branch}
                </button>
              </th>
              <td>
                @{seat} in #{room}
              </td>
              <td className="hx-cell-text">
                {problem ? (
                  <Problem text={problem} />
                ) : ahead ? (
                  `${counted(ahead, "commit")}, ${counted(files ?? 0, "file")}`
                ) : (
                  "Nothing"
                )}
              </td>
            </tr>
          ))}
        </Table>
      )}
      {pushing && (
        <FormDialog
          title={`Push ${name}?`}
          verb="Push"
          onSubmit={() => exchange("workspace.push", "Pushed.")}
          onClose={() => setPushing(false)}
        >
          <p>
            <code>{settings?.branch}</code>, with all that has been merged into it, goes to{" "}
            <code>{settings?.repository}</code>.
          </p>
        </FormDialog>
      )}
    </Section>
  );
}
