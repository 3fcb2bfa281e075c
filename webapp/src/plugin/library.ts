import type { Post } from "@mattermost/types/posts";

import { path } from "../session/connection";
import { daemon } from "./daemon";
import { remembered } from "./host";

/** A draft may be thrown away with its files, and their ids must not pile up. */
const MOST_CHOICES = 200;

export interface PostedFile {
  id: string;
  name: string;
  document: LibraryDocument | null;
}

export interface LibraryDocument {
  name: string;
  /** The one that this file is. */
  version: number;
  /** Newest first. */
  versions: Version[];
}

export interface Version {
  number: number;
  author: string;
  /** ISO 8601 */
  created_at: string;
  size: number;
  post: string | null;
  removed: boolean;
}

/** Files that are meant for the library and not yet in it. Like a draft, it outlasts a reload. */
export const toKeep = remembered<string[]>("keep", []);

export function choose(file: string, keeps: boolean) {
  const others = toKeep.get().filter((id) => id !== file);
  toKeep.set(keeps ? [...others, file].slice(-MOST_CHOICES) : others);
}

export function filesOf(post: string) {
  return daemon.request<PostedFile[]>("GET", path`posts/${post}/files`);
}

export async function keep(post: string, file: string) {
  await daemon.request("POST", path`posts/${post}/files/${file}/keep`);
  choose(file, false);
}

/** For a post that is not in sight. If this fails, the post tries again once it is, and says why. */
export function keepChosen(post: Post) {
  for (const file of post.file_ids ?? [])
    if (toKeep.get().includes(file)) keep(post.id, file).catch(() => undefined);
}
