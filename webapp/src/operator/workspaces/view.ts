import type { OperatorClient } from "../client";
import type { Workspace } from "./client";

/** What each part of a node's page is given. */
export interface NodeView {
  client: OperatorClient;
  node: Workspace;
  nodes: Workspace[];
  onChanged: () => void;
}
