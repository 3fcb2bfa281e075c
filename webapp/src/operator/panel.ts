import type { OperatorClient } from "./client";

export interface PanelProps {
  client: OperatorClient;
  /** The panel's name, and then whatever that panel has open. The host keeps it. */
  path: string[];
  onNavigate: (...path: string[]) => void;
}
