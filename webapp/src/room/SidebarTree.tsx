import { Lock } from "lucide-react";

import { go, hrefOf } from "../session/route";
import { Stored, useSignal } from "../session/signal";
import { ChannelTree } from "../tree/ChannelTree";
import type { TreeNode } from "../tree/nodes";
import { toggled } from "../ui/toggled";
import { isUnread } from "./channels";
import { useRoom } from "./directory";
import type { Channel } from "./types";

const folded = new Stored<number[]>("collapsed", []);

interface Props {
  nodes: TreeNode[];
  current?: string;
  onOpened: () => void;
}

export function SidebarTree({ nodes, current, onOpened }: Props) {
  const { channels } = useRoom();
  const collapsed = useSignal(folded);
  const idsOf = (wanted: (channel: Channel) => boolean) =>
    new Set(channels.filter(wanted).map(({ id }) => id));
  const locked = idsOf((channel) => channel.private);
  return (
    <ChannelTree
      nodes={nodes}
      current={current}
      unread={idsOf(isUnread)}
      collapsed={collapsed}
      onToggle={(node) => folded.set(toggled(collapsed, node))}
      hrefOf={({ id }) => hrefOf("channel", id)}
      onOpen={({ id }) => {
        go("channel", id);
        onOpened();
      }}
      adornment={({ id }) => locked.has(id) && <Lock className="locked" aria-label="private" />}
    />
  );
}
