import { Landmark } from "lucide-react";
import type { ReactNode } from "react";

import type { ListedCouncil } from "../council/client";
import { PhaseBadge } from "../council/phases";
import { hrefOf } from "../session/route";
import { routeTo } from "./councils";

interface Props {
  council: ListedCouncil;
  children?: ReactNode;
}

export function CouncilLink({ council, children }: Props) {
  return (
    <a className="thread-summary council-link" href={hrefOf(...routeTo(council))}>
      <Landmark /> <b>Council {council.id}</b> <PhaseBadge phase={council.phase} /> {children}
    </a>
  );
}
