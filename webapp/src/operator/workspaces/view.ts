import type { Room } from "../../council/client";
import type { OperatorClient } from "../client";
import type { Workspace } from "./client";

/** What each part of a node's page is given. */
export interface NodeView {
  client: OperatorClient;
  node: Workspace;
  nodes: Workspace[];
  ownChannels: Room[];
  onChanged: () => void;
}
