import type { CouncilClient, ListedCouncil } from "../council/client";
import type { OperatorClient } from "./client";

export interface PanelProps {
  client: OperatorClient;
  councils: CouncilClient;
  /** The councils' threads that the host itself can show. */
  threads: { has: (council: ListedCouncil) => boolean; open: (council: ListedCouncil) => void };
  /** The panel's name, and then whatever that panel has open. The host keeps it. */
  path: string[];
  onNavigate: (...path: string[]) => void;
}
