import { useMemo } from "react";

import { useSignal } from "../session/signal";
import { ChannelTree } from "../tree/ChannelTree";
import type { TreeChannel, TreeNode } from "../tree/nodes";
import { Avatar } from "../ui/Avatar";
import { toggled } from "../ui/toggled";
import { counted } from "../ui/words";
import { BASE, go, inTeam, remembered, useMattermost } from "./host";
import type { Activity, Overview } from "./overview";
import { collapsesThreads, unreadIn } from "./unread";

const folded = remembered<number[]>("collapsed", []);

const LOCK = <span className="hx-locked" role="img" aria-label="private" />;

interface TeamTree {
  nodes: TreeNode[];
  /** By id, the name in each channel's address. */
  names: ReadonlyMap<string, string>;
}

/** The part of the tree that leads to the open team's channels, as Mattermost titles them. */
export function useTeamTree(tree: TreeNode[]): TeamTree {
  const team = useMattermost(({ teams }) => teams.currentTeamId);
  const known = useMattermost(({ channels }) => channels.channels);
  return useMemo(() => {
    const names = new Map<string, string>();
    const parents = new Set<number | null>();
    const nodes = tree.toReversed().flatMap((node) => {
      const channels = node.channels.flatMap(({ id }) => {
        const channel = known[id];
        if (channel?.team_id !== team || channel.delete_at) return [];
        names.set(id, channel.name);
        return { id, name: channel.display_name };
      });
      if (!channels.length && !parents.has(node.id)) return [];
      parents.add(node.parent);
      return { ...node, channels };
    });
    return { nodes: nodes.reverse(), names };
  }, [tree, team, known]);
}

export function SidebarTree({ nodes, names, activity }: TeamTree & Pick<Overview, "activity">) {
  const collapsed = useSignal(folded);
  const current = useMattermost(({ channels }) => channels.currentChannelId);
  const known = useMattermost(({ channels }) => channels.channels);
  const members = useMattermost(({ channels }) => channels.myMembers);
  const counts = useMattermost(({ channels }) => channels.messageCounts);
  const threads = useMattermost(collapsesThreads);
  const standing = (id: string) => unreadIn(members[id], counts[id], threads);
  const folder = inTeam("channels");
  const pathTo = ({ id }: TreeChannel) => `${folder}/${encodeURIComponent(names.get(id) ?? id)}`;
  return (
    <ChannelTree
      nodes={nodes}
      current={current}
      unread={new Set([...names.keys()].filter((id) => standing(id).isUnread))}
      collapsed={collapsed}
      onToggle={(node) => folded.set(toggled(collapsed, node))}
      hrefOf={(channel) => BASE + pathTo(channel)}
      onOpen={(channel) => go(pathTo(channel))}
      adornment={({ id }) => (
        <>
          {known[id]?.type === "P" && LOCK}
          {activity[id]?.map(atWork)}
          {mentioned(standing(id).mentions)}
        </>
      )}
    />
  );
}

function atWork({ seat, state }: Activity) {
  const label = `${seat} is ${state}`;
  return (
    <span key={label} className="hx-activity" data-state={state} role="img" title={label}>
      <Avatar name={seat} kind="seat" small />
    </span>
  );
}

function mentioned(count: number) {
  return (
    count > 0 && (
      <span className="hx-mentions" role="img" aria-label={counted(count, "mention")}>
        {count}
      </span>
    )
  );
}
