import { Landmark } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { flushSync } from "react-dom";

import { namesIn } from "../markdown/mentions";
import { councilClient } from "../session/api";
import { go } from "../session/route";
import { Boundary } from "../ui/Boundary";
import { routeTo } from "./councils";

const CouncilBuilder = lazy(() => import("../council/CouncilBuilder"));

interface Props {
  channel: string;
  draft: string;
  onOpened: () => void;
}

/** The draft becomes the question, and the seats that it mentions are chosen. */
export function CouncilButton({ channel, draft, onOpened }: Props) {
  const [building, setBuilding] = useState(false);
  return (
    <>
      <button
        className="hx-button council-button"
        aria-label="Council"
        title="Put this to a council of seats"
        onClick={() => setBuilding(true)}
      >
        <Landmark /> <span>Council</span>
      </button>
      {building && (
        <Boundary>
          <Suspense>
            <CouncilBuilder
              client={councilClient}
              room={channel}
              question={draft}
              seats={namesIn(draft)}
              onOpened={(council) => {
                flushSync(() => setBuilding(false)); // or the thread could not take the focus
                onOpened();
                go(...routeTo(council));
              }}
              onClose={() => setBuilding(false)}
            />
          </Suspense>
        </Boundary>
      )}
    </>
  );
}
