import { Link } from "lucide-react";
import { useState } from "react";

import { RoomField } from "../../council/fields";
import type { TreeChannel } from "../../tree/nodes";
import { FormDialog } from "../../ui/Dialog";
import { Problem } from "../../ui/Problem";
import { Empty, Section } from "../parts";
import { useReport } from "../useReport";
import type { NodeView } from "./view";
import { Warnings } from "./Warnings";

export function Channels(view: NodeView) {
  const { client, node, onChanged } = view;
  const [attaching, setAttaching] = useState(false);
  const [warnings, setWarnings] = useState<string[]>([]);
  const [leaver, setLeaver] = useState<TreeChannel>();
  return (
    <Section
      title="Channels"
      hint="Their members see it in the sidebar."
      aside={
        !node.archived && (
          <button className="hx-button" onClick={() => setAttaching(true)}>
            <Link /> Attach
          </button>
        )
      }
    >
      {node.channels.length ? (
        <ul className="hx-card hx-attached">
          {node.channels.map((channel) => (
            <li key={channel.id}>
              <strong>#{channel.name}</strong>
              <button className="hx-button" onClick={() => setLeaver(channel)}>
                Detach
              </button>
            </li>
          ))}
        </ul>
      ) : (
        <Empty>No channel is attached.</Empty>
      )}
      <Warnings of={warnings} />
      {attaching && (
        <AttachDialog {...view} onWarned={setWarnings} onClose={() => setAttaching(false)} />
      )}
      {leaver && (
        <FormDialog
          title={`Detach #${leaver.name}?`}
          verb="Detach"
          danger
          onSubmit={() =>
            client
              .perform("workspace.detach", { room: leaver.id })
              .then(() => setWarnings([]))
              .then(onChanged)
          }
          onClose={() => setLeaver(undefined)}
        >
          <p>It leaves the tree, and keeps its posts. Its seats no longer work in {node.name}.</p>
        </FormDialog>
      )}
    </Section>
  );
}

function AttachDialog(props: NodeView & { onWarned: (of: string[]) => void; onClose: () => void }) {
  const { client, node, nodes, ownChannels, onChanged, onWarned, onClose } = props;
  const { data: rooms, problem } = useReport(client, "room.list", {});
  const [chosen, setChosen] = useState<string>();
  const taken = new Set(nodes.flatMap(({ channels }) => channels.map(({ id }) => id)));
  const known = new Map([...ownChannels, ...(rooms ?? [])].map((each) => [each.id, each]));
  const free = [...known.values()].filter(
    ({ id, kind }) => kind !== "direct" && kind !== "group" && !taken.has(id),
  );
  const room = free.find(({ id }) => id === chosen) ?? free[0];
  const attach = () =>
    client.perform("workspace.attach", { name: node.name, room: room?.id ?? "" });
  return (
    <FormDialog
      title={`Attach a channel to ${node.name}`}
      verb="Attach"
      disabled={!room}
      onSubmit={() =>
        attach()
          .then(({ warnings }) => onWarned(warnings))
          .then(onChanged)
      }
      onClose={onClose}
    >
      <Problem text={problem} />
      {room && <RoomField rooms={free} room={room} onChange={setChosen} />}
      <p className="hx-note">
        {room
          ? "On entering a project, its seats start afresh there, from the channel’s history."
          : "Every channel is in the tree already. Make another, or detach one."}
      </p>
    </FormDialog>
  );
}
