import { useEffect, useEffectEvent, useState, type RefObject } from "react";

import { messageOf } from "../ui/useTask";
import { sizeOf } from "../ui/words";
import { chat } from "./chat";
import { useRoom } from "./directory";
import type { StoredFile } from "./types";

/** Uploads files for a draft that has `attached` already. */
export function useUploads(
  channel: string,
  attached: number,
  onStored: (file: StoredFile) => void,
) {
  const { limits } = useRoom();
  const [pending, setPending] = useState<File[]>([]);
  const [problem, setProblem] = useState<string>();

  async function upload(file: File, position: number) {
    try {
      if (position >= limits.files)
        throw new Error(`a message takes at most ${limits.files} files`);
      if (file.size > limits.file_bytes) throw new Error(`it is over ${sizeOf(limits.file_bytes)}`);
      onStored(await chat.upload(channel, file));
    } catch (error) {
      setProblem(`\`${file.name}\` was not attached: ${messageOf(error)}`);
    }
    setPending((all) => all.filter((other) => other !== file));
  }

  function add(list: FileList | null) {
    const files = Array.from(list ?? []);
    setProblem(undefined);
    setPending((all) => [...all, ...files]);
    files.forEach((file, index) => void upload(file, attached + pending.length + index));
  }

  return { pending, problem, add, dismiss: () => setProblem(undefined) };
}

/** Takes files that are dropped anywhere in the element's pane, and says when some are over it. */
export function useDrop(inside: RefObject<HTMLElement | null>, onFiles: (files: FileList) => void) {
  const [over, setOver] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onFiles(event.dataTransfer.files);
  });
  useEffect(() => {
    const pane = inside.current?.closest("section");
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      pane?.addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, [inside]);
  return over;
}
