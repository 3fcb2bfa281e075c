import "../ui/ui.css";
import "./operator.css";

import { CouncilsPanel } from "./CouncilsPanel";
import { EventsPanel } from "./EventsPanel";
import { OrdersPanel } from "./OrdersPanel";
import { OverviewPanel } from "./OverviewPanel";
import type { PanelProps } from "./panel";
import { PeoplePanel } from "./PeoplePanel";
import { SettingsPanel } from "./SettingsPanel";
import { TerminalsPanel } from "./TerminalsPanel";
import { TreePanel } from "./TreePanel";
import { TurnsPanel } from "./TurnsPanel";
import { UsagePanel } from "./UsagePanel";
import { WorkspacesPanel } from "./workspaces/WorkspacesPanel";

const PANELS = [
  { name: "overview", title: "Overview", Panel: OverviewPanel },
  { name: "workspaces", title: "Workspaces", Panel: WorkspacesPanel },
  { name: "tree", title: "Supervision", Panel: TreePanel },
  { name: "terminals", title: "Terminals", Panel: TerminalsPanel },
  { name: "turns", title: "Turns", Panel: TurnsPanel },
  { name: "councils", title: "Councils", Panel: CouncilsPanel },
  { name: "orders", title: "Orders", Panel: OrdersPanel },
  { name: "usage", title: "Usage", Panel: UsagePanel },
  { name: "events", title: "Events", Panel: EventsPanel },
  { name: "people", title: "People", Panel: PeoplePanel },
  { name: "settings", title: "Settings", Panel: SettingsPanel },
] as const;

interface Props extends PanelProps {
  /** The panels that this host cannot offer. */
  without?: (typeof PANELS)[number]["name"][];
}

export default function OperatorPage({ without = [], ...props }: Props) {
  const panels = PANELS.filter(({ name }) => !without.includes(name));
  const current = panels.find(({ name }) => name === props.path[0]) ?? PANELS[0];
  return (
    <div className="hx hx-operator">
      <nav className="hx-tabs" aria-label="Operator">
        {panels.map(({ name, title }) => (
          <button
            key={name}
            aria-current={name === current.name && "page"}
            onClick={() => props.onNavigate(name)}
          >
            {title}
          </button>
        ))}
      </nav>
      <div className="hx-panel">
        <current.Panel {...props} />
      </div>
    </div>
  );
}
