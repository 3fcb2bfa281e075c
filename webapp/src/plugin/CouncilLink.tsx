import { Landmark } from "lucide-react";
import type { ReactNode } from "react";

import type { ListedCouncil } from "../council/client";
import { PhaseBadge } from "../council/phases";
import { showCouncil } from "./councils";

interface Props {
  council: ListedCouncil;
  children?: ReactNode;
}

export function CouncilLink({ council, children }: Props) {
  return (
    <button type="button" className="hx-card hx-council-link" onClick={() => showCouncil(council)}>
      <Landmark /> <b>Council {council.id}</b> <PhaseBadge phase={council.phase} /> {children}
    </button>
  );
}
