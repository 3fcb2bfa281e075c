import { lineOf } from "../../tree/nodes";
import type { NodeView } from "./view";

interface Props extends NodeView {
  onBranch: boolean;
  onOpen: (...node: number[]) => void;
}

/** The way back up. */
export function Trail({ node, nodes, onBranch, onOpen }: Props) {
  return (
    <nav className="hx-row hx-trail" aria-label="Above this">
      <button className="hx-link" onClick={() => onOpen()}>
        All workspaces
      </button>
      {lineOf(nodes, onBranch ? node.id : node.parent).map(({ id, name }) => (
        <span key={id}>
          <button className="hx-link" onClick={() => onOpen(id)}>
            {name}
          </button>
        </span>
      ))}
    </nav>
  );
}
