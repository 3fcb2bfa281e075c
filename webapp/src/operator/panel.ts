import type { CouncilClient, ListedCouncil, Room } from "../council/client";
import type { OrderClient } from "../order/client";
import type { OperatorClient } from "./client";

export interface PanelProps {
  client: OperatorClient;
  councils: CouncilClient;
  orders: OrderClient;
  /** The councils' threads that the host itself can show. */
  threads: { has: (council: ListedCouncil) => boolean; open: (council: ListedCouncil) => void };
  /** The host's channels, of which Helix lists only those that a seat is in. */
  ownChannels: Room[];
  /** The panel's name, and then whatever that panel has open. The host keeps it. */
  path: string[];
  onNavigate: (...path: string[]) => void;
}
