export type Kind = "system" | "project" | "order";

export interface TreeChannel {
  id: string;
  name: string;
}

/** As the daemon lists them: flat, and parents first. */
export interface TreeNode {
  id: number;
  name: string;
  kind: Kind;
  parent: number | null;
  archived: boolean;
  channels: TreeChannel[];
  /** The number of the work order that it was made for. */
  order: number | null;
}

export type Nested<Node> = Node & { children: Nested<Node>[] };

/** The roots. A node whose parent is not in the list is one of them. */
export function nested<Node extends TreeNode>(nodes: readonly Node[]): Nested<Node>[] {
  const roots: Nested<Node>[] = [];
  const seen = new Map<number | null, Nested<Node>>();
  for (const node of nodes) {
    const branch = { ...node, children: [] };
    (seen.get(node.parent)?.children ?? roots).push(branch);
    seen.set(node.id, branch);
  }
  return roots;
}

/** From the root down to the node itself. */
export function lineOf<Node extends TreeNode>(nodes: readonly Node[], id?: number | null): Node[] {
  const node = nodes.find((each) => each.id === id);
  return node ? [...lineOf(nodes, node.parent), node] : [];
}

export function ownerOf(nodes: readonly TreeNode[], channel: string): TreeNode | undefined {
  return nodes.find(({ channels }) => channels.some(({ id }) => id === channel));
}

export function channelsUnder(node: Nested<TreeNode>): TreeChannel[] {
  return [...node.channels, ...node.children.flatMap(channelsUnder)];
}
