import { Stored, useSignal } from "../session/signal";
import { useRoom } from "./directory";
import type { Place, StoredFile } from "./types";

interface Draft {
  text: string;
  files: StoredFile[];
  /** The same until the draft changes, so that sending it twice makes one post. */
  key: string;
}

const EMPTY: Draft = { text: "", files: [], key: "" };
const drafts = new Stored<Record<string, Draft | undefined>>("drafts", {});

export function useDraft({ channel, thread }: Place) {
  const id = [useRoom().me.name, channel, thread].join("/");
  const change = (edit: (draft: Draft) => Partial<Draft>) => {
    const { [id]: old = EMPTY, ...others } = drafts.get();
    const draft = { ...old, ...edit(old), key: randomKey() };
    drafts.set(draft.text || draft.files.length ? { ...others, [id]: draft } : others);
  };
  return [useSignal(drafts)[id] ?? EMPTY, change] as const;
}

/** `crypto.randomUUID` is missing from a page on plain HTTP. */
function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("");
}
