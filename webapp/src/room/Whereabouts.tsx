import { KindIcon } from "../tree/kinds";
import { lineOf, ownerOf } from "../tree/nodes";
import { useRoom } from "./directory";

/** The nodes that a channel is under. */
export function Whereabouts({ channel }: { channel: string }) {
  const { tree } = useRoom();
  const line = lineOf(tree, ownerOf(tree, channel)?.id);
  if (!line.length) return null;
  return (
    <ol className="whereabouts" aria-label="Belongs to">
      {line.map(({ id, kind, name }) => (
        <li key={id} data-kind={kind}>
          <KindIcon kind={kind} />
          <bdi className="ellipsis">{name}</bdi>
        </li>
      ))}
    </ol>
  );
}
