import "./tree.css";

import { type CSSProperties, type MouseEvent, type ReactNode, useMemo } from "react";

import { followArrows } from "./arrows";
import { KindIcon } from "./kinds";
import { channelsUnder, type Nested, nested, type TreeChannel, type TreeNode } from "./nodes";

export interface TreeProps {
  nodes: readonly TreeNode[];
  /** The open channel's id. */
  current?: string;
  unread: ReadonlySet<string>;
  /** The nodes that are folded. The host keeps them. */
  collapsed: readonly number[];
  onToggle: (node: number) => void;
  /** A channel's address, for opening it in another tab. */
  hrefOf: (channel: TreeChannel) => string;
  onOpen: (channel: TreeChannel) => void;
  /** Stands after a channel's name. */
  adornment?: (channel: TreeChannel) => ReactNode;
}

export function ChannelTree(tree: TreeProps) {
  const roots = useMemo(() => nested(tree.nodes), [tree.nodes]);
  return (
    <ul className="hx hx-channel-tree" aria-label="Workspaces" onKeyDown={followArrows}>
      {roots.map((node) => (
        <NodeItem key={node.id} node={node} tree={tree} />
      ))}
    </ul>
  );
}

function NodeItem({ node, tree }: { node: Nested<TreeNode>; tree: TreeProps }) {
  const open = !tree.collapsed.includes(node.id);
  const hidden = open ? [] : channelsUnder(node);
  return (
    <li>
      <button
        type="button"
        className="hx-tree-row"
        title={node.name}
        data-kind={node.kind}
        aria-expanded={open}
        aria-current={hidden.some(({ id }) => id === tree.current)}
        onClick={() => tree.onToggle(node.id)}
      >
        <KindIcon kind={node.kind} />
        <bdi>{node.name}</bdi>
        {hidden.some((channel) => isUnread(channel, tree)) && UNREAD}
      </button>
      {open && (
        <ul style={node.children.length ? undefined : skippable(node.channels.length)}>
          {node.channels.map((channel) => (
            <ChannelItem key={channel.id} channel={channel} tree={tree} />
          ))}
          {node.children.map((child) => (
            <NodeItem key={child.id} node={child} tree={tree} />
          ))}
        </ul>
      )}
    </li>
  );
}

/** Out of sight, the browser need not even style these rows. */
function skippable(rows: number): CSSProperties {
  return {
    contentVisibility: "auto",
    containIntrinsicBlockSize: `auto calc(${rows} * var(--hx-row-height))`,
  };
}

function ChannelItem({ channel, tree }: { channel: TreeChannel; tree: TreeProps }) {
  const open = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return; // the browser's
    event.preventDefault();
    tree.onOpen(channel);
  };
  return (
    <li>
      <a
        className="hx-tree-row"
        href={tree.hrefOf(channel)}
        title={channel.name}
        aria-current={channel.id === tree.current && "page"}
        onClick={open}
      >
        <bdi>{channel.name}</bdi>
        {tree.adornment?.(channel)}
        {isUnread(channel, tree) && UNREAD}
      </a>
    </li>
  );
}

const UNREAD = <span className="hx-tree-unread" role="img" aria-label="unread" />;

function isUnread({ id }: TreeChannel, { unread, current }: TreeProps): boolean {
  return unread.has(id) && id !== current;
}
