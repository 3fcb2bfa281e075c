import { Problem } from "../ui/Problem";
import { counted } from "../ui/words";
import { toneOf } from "../ui/tones";
import type { Status, TreeNode } from "./client";
import type { PanelProps } from "./panel";
import { Section, State } from "./parts";
import { useReport } from "./useReport";

export function TreePanel({ client }: PanelProps) {
  const tree = useReport(client, "tree", {});
  const status = useReport(client, "status", {});
  return (
    <Section
      title="Supervision tree"
      hint="Live. When an actor fails, the one above it starts another."
    >
      <Problem text={tree.problem} />
      {tree.data && (
        <ul className="hx-card hx-tree">
          <Branch node={tree.data} parents={[]} seats={status.data?.seats ?? {}} />
        </ul>
      )}
    </Section>
  );
}

interface Props {
  node: TreeNode;
  parents: string[];
  seats: Status["seats"];
}

function Branch({ node, parents, seats }: Props) {
  const isSeat = parents.length === 2 && parents[1] === "seats";
  // Rooms and conversations are named by ids, and their room says more.
  const { room, ...others } = node.details;
  const details = { ...others, mailbox: isSeat ? (seats[node.name]?.mailbox ?? null) : null };
  const path = [...parents, node.name];
  return (
    <li>
      <div className="hx-node" role="group" aria-label={path.join("/")}>
        <span
          className="hx-dot"
          data-tone={toneOf(node.state)}
          role="img"
          aria-label={node.state}
          title={node.state}
        />
        <strong title={node.name}>{room ?? node.name}</strong>
        {node.state !== "running" && <State state={node.state} />}
        {Object.entries(details)
          .filter(([name, value]) => value !== null && name !== "blocked_by")
          .map(([name, value]) => (
            <span key={name} className="hx-detail">
              {name} <b>{Array.isArray(value) ? value.join(", ") : String(value)}</b>
            </span>
          ))}
        {node.restarts > 0 && (
          <span className="hx-state" data-tone="warn">
            {counted(node.restarts, "restart")}
          </span>
        )}
        {node.last_exit && (
          <span className="hx-detail">
            last exit <b>{node.last_exit}</b>
          </span>
        )}
      </div>
      {node.children.length > 0 && (
        <ul>
          {node.children.map((child) => (
            <Branch key={child.name} node={child} parents={path} seats={seats} />
          ))}
        </ul>
      )}
    </li>
  );
}
