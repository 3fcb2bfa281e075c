import { Gauge, List } from "lucide-react";
import { lazy } from "react";

import { useSignal } from "../session/signal";
import { IconButton } from "../ui/IconButton";
import { toneOf } from "../ui/tones";
import { dialog } from "./dialog";
import { HiddenRows } from "./HiddenRows";
import { remembered } from "./host";
import { Island } from "./Island";
import { type Overview, useOverview } from "./overview";
import { SidebarTree, useTeamTree } from "./SidebarTree";

const Operator = lazy(() => import("./Operator"));

const flatList = remembered("flat", false);

export function Sidebar() {
  const overview = useOverview();
  // All is in the island, so that a fault in the tree also gives the list its rows back.
  return (
    overview && (
      <Island place="sidebar">
        <Workspaces overview={overview} />
      </Island>
    )
  );
}

function Workspaces({ overview: { me, tree, seats, activity } }: { overview: Overview }) {
  const { nodes, names } = useTeamTree(tree);
  const flat = useSignal(flatList);
  const planted = nodes.length > 0;
  return (
    <>
      {planted && !flat && <HiddenRows names={names} />}
      <nav aria-label="Helix">
        <header>
          <h2>{planted ? "Workspaces" : "Helix"}</h2>
          {planted && (
            <IconButton
              icon={List}
              label="Also list these channels below"
              aria-pressed={flat}
              onClick={() => flatList.set(!flat)}
            />
          )}
          {me.operator && (
            <IconButton icon={Gauge} label="Operator" onClick={() => dialog.set(<Operator />)} />
          )}
        </header>
        {planted && <SidebarTree nodes={nodes} names={names} activity={activity} />}
        <ul className="hx-seat-states" aria-label="Seats">
          {seats.map(({ name, state }) => (
            <li key={name} title={`${name}: ${state}`}>
              <span className="hx-dot" data-tone={toneOf(state)} role="img" aria-label={state} />
              {name}
              {toneOf(state) !== "good" && <small aria-hidden>{state}</small>}
            </li>
          ))}
        </ul>
      </nav>
    </>
  );
}
