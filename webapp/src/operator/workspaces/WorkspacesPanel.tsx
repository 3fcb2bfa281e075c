import "./workspaces.css";

import { Plus } from "lucide-react";
import { type CSSProperties, useState } from "react";

import { KindIcon } from "../../tree/kinds";
import { type Nested, nested } from "../../tree/nodes";
import { Problem } from "../../ui/Problem";
import { SELDOM_MS } from "../../ui/usePolled";
import type { PanelProps } from "../panel";
import { Empty, Section, Table } from "../parts";
import { useReport } from "../useReport";
import { BranchPage } from "./BranchPage";
import type { Workspace } from "./client";
import { CreateDialog } from "./CreateDialog";
import { NodePage } from "./NodePage";
import { Trail } from "./Trail";

export function WorkspacesPanel({ client, ownChannels, path, onNavigate }: PanelProps) {
  const [, id, branch] = path;
  const report = useReport(client, "workspace.list", { archived: true }, SELDOM_MS);
  const { data: nodes, problem, refresh } = report;
  const [creating, setCreating] = useState(false);
  const [withArchived, setWithArchived] = useState(false);
  if (!nodes) return <Problem text={problem} />;

  const open = (...to: (number | string)[]) => onNavigate("workspaces", ...to.map(String));
  const node = nodes.find((each) => String(each.id) === id);
  if (node) {
    const view = { client, node, nodes, ownChannels, onChanged: refresh };
    return (
      <>
        <Trail {...view} onBranch={Boolean(branch)} onOpen={open} />
        <Problem text={problem} />
        {branch ? (
          <BranchPage key={`${id} ${branch}`} {...view} branch={branch} />
        ) : (
          <NodePage key={id} {...view} onOpenBranch={(name) => open(node.id, name)} />
        )}
      </>
    );
  }

  const roots = nested(nodes.filter(({ archived }) => withArchived || !archived));
  return (
    <Section
      title="Workspaces"
      hint="Systems group projects. A project has its own files, tools and library."
      aside={
        <button className="hx-button" data-tone="primary" onClick={() => setCreating(true)}>
          <Plus /> New
        </button>
      }
    >
      <Problem text={problem} />
      {roots.length ? (
        <Table columns={["Name", "Channels", "Files"]}>
          <Rows nodes={roots} depth={0} onOpen={open} />
        </Table>
      ) : (
        <Empty>Make a project, and attach the channels where it is worked on.</Empty>
      )}
      {nodes.some(({ archived }) => archived) && (
        <label className="hx-choice">
          <input
            type="checkbox"
            checked={withArchived}
            onChange={() => setWithArchived(!withArchived)}
          />
          Show what is archived
        </label>
      )}
      {creating && (
        <CreateDialog
          nodes={nodes}
          onCreate={(draft) => client.perform("workspace.create", draft).then(refresh)}
          onClose={() => setCreating(false)}
        />
      )}
    </Section>
  );
}

interface RowsProps {
  nodes: Nested<Workspace>[];
  depth: number;
  onOpen: (node: number) => void;
}

function Rows({ nodes, depth, onOpen }: RowsProps) {
  return nodes.flatMap(({ id, name, kind, archived, channels, settings, children }) => [
    <tr key={id} className="hx-workspace" style={{ "--hx-depth": depth } as CSSProperties}>
      <th scope="row">
        <span>
          <KindIcon kind={kind} />
          <button className="hx-link" onClick={() => onOpen(id)}>
            {name}
          </button>
          {archived && <span className="hx-state">archived</span>}
        </span>
      </th>
      <td>{channels.map((channel) => `#${channel.name}`).join(", ")}</td>
      <td>
        {settings &&
          [settings.repository ?? settings.directory ?? "Its own directory", settings.host]
            .filter(Boolean)
            .join(" on ")}
      </td>
    </tr>,
    <Rows key={`under ${id}`} nodes={children} depth={depth + 1} onOpen={onOpen} />,
  ]);
}
