import { Stored, useSignal } from "../session/signal";
import { useRoom } from "./directory";
import type { Place, StoredFile } from "./types";

export interface Draft {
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

export function isBlank({ text, files }: Draft): boolean {
  return !text.trim() && !files.length;
}

/** What has been added to a draft since `earlier` was taken from it. */
export function beyond(draft: Draft, earlier: Draft): Draft {
  const { text, files, key } = draft;
  return {
    text: text.startsWith(earlier.text) ? text.slice(earlier.text.length) : text,
    files: files.filter((file) => !earlier.files.some(({ id }) => id === file.id)),
    key,
  };
}

/** `crypto.randomUUID` is missing from a page on plain HTTP. */
function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("");
}
