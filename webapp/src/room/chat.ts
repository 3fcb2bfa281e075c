import type { ListedCouncil } from "../council/client";
import { download, request } from "../session/api";
import { path } from "../session/connection";
import type { TreeNode } from "../tree/nodes";
import type { Channel, Directory, Place, Post, StoredFile } from "./types";

export const PAGE_SIZE = 50;

const toggle = (on: boolean) => (on ? "PUT" : "DELETE");

/** The built-in chat's routes. */
export const chat = {
  /** Together, so that a channel is never drawn outside the tree and then inside it. */
  async directory(): Promise<Directory> {
    const [state, tree] = await Promise.all([
      request<Omit<Directory, "tree">>("GET", "state"),
      request<TreeNode[]>("GET", "tree"),
    ]);
    return { ...state, tree };
  },
  createChannel: (channel: Pick<Channel, "name" | "private" | "members">) =>
    request<Channel>("POST", "channels", channel),
  openDirect: (members: string[]) => request<Channel>("POST", "directs", { members }),
  setArchived: (channel: string, archived: boolean) =>
    request("PATCH", path`channels/${channel}`, { archived }),
  setMember: (channel: string, name: string, member: boolean) =>
    request(toggle(member), path`channels/${channel}/members/${name}`),
  markRead: (channel: string, at: number) =>
    request("POST", path`channels/${channel}/read`, { at }),
  councils: (channel: string) =>
    request<ListedCouncil[]>("GET", path`channels/${channel}/councils`),

  page: (channel: string, before?: number) =>
    request<Post[]>(
      "GET",
      path`channels/${channel}/posts?limit=${PAGE_SIZE}` + (before ? path`&before=${before}` : ""),
    ),
  thread: (root: string) => request<Post[]>("GET", path`posts/${root}/thread`),
  post: ({ channel, thread }: Place, message: { text: string; files: string[]; key: string }) =>
    request<Post>("POST", path`channels/${channel}/posts`, { ...message, thread }),
  edit: (post: string, text: string) => request("PATCH", path`posts/${post}`, { text }),
  remove: (post: string) => request("DELETE", path`posts/${post}`),
  react: (post: string, emoji: string, on: boolean) =>
    request(toggle(on), path`posts/${post}/reactions/${emoji}`),

  upload: (channel: string, file: File) =>
    request<StoredFile>("POST", path`channels/${channel}/files?name=${file.name}`, file),
  download: (file: string) => download(path`files/${file}`),
};
