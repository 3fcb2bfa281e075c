import type { Post } from "@mattermost/types/posts";
import { LibraryBig } from "lucide-react";
import { useCallback, useEffect, useState } from "react";

import { useSignal } from "../session/signal";
import { Problem } from "../ui/Problem";
import { NEVER_MS, usePolled } from "../ui/usePolled";
import { messageOf } from "../ui/useTask";
import { counted, sizeOf } from "../ui/words";
import { FileChoice } from "./FileChoice";
import { news, showPost } from "./host";
import { Island } from "./Island";
import type { LibraryDocument, PostedFile, Version } from "./library";
import { choose, filesOf, keep, toKeep } from "./library";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

interface Props {
  post: Post;
  /** One of its files is meant for the library, and not yet in it. */
  isAwaited: boolean;
}

export function PostFiles({ post: { id, channel_id, root_id }, isAwaited }: Props) {
  const read = useCallback(() => filesOf(id), [id]);
  const { data: files, problem, refresh } = usePolled(read, NEVER_MS);
  useEffect(
    () =>
      news.subscribe((other) => {
        // Another file may be a new version, and a reply may say that this one has been kept.
        const matters = other?.file_ids?.length || other?.root_id === (root_id || id);
        if (!other || (other.channel_id === channel_id && matters)) refresh();
      }),
    [id, channel_id, root_id, refresh],
  );
  if (!files && !(problem && isAwaited)) return null; // as for a post from before its seat came
  return (
    <Island place="post">
      {!files && <Problem text={`not added to the library: ${problem ?? ""}`} />}
      {files?.map((file) =>
        file.document ? (
          <Versions key={file.id} document={file.document} onOpen={refresh} />
        ) : (
          <Unkept key={file.id} post={id} file={file} onKept={refresh} />
        ),
      )}
    </Island>
  );
}

function Unkept({ post, file, onKept }: { post: string; file: PostedFile; onKept: () => void }) {
  const { id, name } = file;
  const keeps = useSignal(toKeep).includes(id);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    if (!keeps) return;
    keep(post, id).then(onKept, (error: unknown) => {
      setProblem(messageOf(error));
      choose(id, false);
    });
  }, [keeps, post, id, onKept]);
  return (
    <>
      <FileChoice name={name} keeps={keeps} onChoose={(wanted) => choose(id, wanted)} />
      <Problem text={keeps ? null : problem} />
    </>
  );
}

function Versions({ document, onOpen }: { document: LibraryDocument; onOpen: () => void }) {
  const { name, version, versions } = document;
  const isOld = versions.some(({ number, removed }) => number > version && !removed);
  return (
    <details className="hx-document" aria-label={name}>
      <summary className="hx-attached" onClick={onOpen}>
        <LibraryBig />
        <bdi>{name}</bdi>{" "}
        <span className="hx-state" data-tone={isOld ? "warn" : "good"}>
          Version {version}, {isOld ? "not the latest" : "in the library"}
        </span>{" "}
        <span className="hx-more">{counted(versions.length, "version")}</span>
      </summary>
      <ol aria-label="Versions">
        {versions.map((each) => (
          <VersionRow key={each.number} version={each} isThis={each.number === version} />
        ))}
      </ol>
    </details>
  );
}

function VersionRow({ version, isThis }: { version: Version; isThis: boolean }) {
  const { number, author, created_at, size, post, removed } = version;
  return (
    <li aria-current={isThis}>
      {post && !removed && !isThis ? (
        <button type="button" title="Go to its post" onClick={() => showPost(post)}>
          Version {number}
        </button>
      ) : (
        <b>Version {number}</b>
      )}{" "}
      <span className="hx-muted">
        {author} · {WHEN.format(new Date(created_at))} · {removed ? "removed" : sizeOf(size)}
      </span>
    </li>
  );
}
