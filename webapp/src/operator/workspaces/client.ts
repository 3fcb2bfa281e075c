import type { Kind, TreeNode } from "../../tree/nodes";
import type { None } from "../../ui/actions";

export interface WorkspaceActions {
  "workspace.list"(args: { archived: boolean }): Workspace[];
  "workspace.create"(args: Draft): unknown;
  "workspace.rename"(args: Named & { to: string }): unknown;
  "workspace.move"(args: Named & { parent: string | null }): unknown;
  "workspace.archive"(args: Named): unknown;
  "workspace.restore"(args: Named): unknown;
  "workspace.attach"(args: Named & { room: string }): Warned;
  "workspace.detach"(args: { room: string }): unknown;
  "workspace.set"(args: Named & Partial<Choices>): Warned;
  "workspace.close"(args: Named): unknown;
  "workspace.branches"(args: Named): Branch[];
  "workspace.diff"(args: Named & { branch: string }): Changes;
  "workspace.merge"(args: Named & { branch: string; commit: string }): unknown;
  "workspace.push"(args: Named): unknown;
  "workspace.fetch"(args: Named): unknown;
  "profile.list"(args: None): { profiles: Profile[]; mcp_servers: string[] };
}

interface Named {
  name: string;
}

/** Such as that the default seat is not in a channel. */
interface Warned {
  warnings: string[];
}

export interface Workspace extends TreeNode {
  /** A project's. */
  settings: Settings | null;
}

export interface Settings extends Choices {
  host: string | null;
  repository: string | null;
  branch: string | null;
  directory: string | null;
}

export interface Choices {
  default_seat: string | null;
  mcp_servers: string[];
  /** By seat. To `workspace.set`, only those that change, and an empty name clears one. */
  profiles: Record<string, string>;
}

export interface Draft extends Named {
  kind: Kind;
  parent?: string;
  source?: string;
  branch?: string;
  host?: string;
}

export interface Branch {
  branch: string;
  seat: string;
  room: string;
  ahead: number | null;
  files: number | null;
  /** Why it has no figures. */
  problem: string | null;
}

export interface Changes {
  commit: string;
  summary: string;
  patch: string;
  cut: boolean;
}

export interface Profile {
  name: string;
  problem: string | null;
}
