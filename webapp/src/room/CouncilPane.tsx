import { ArrowLeft, MessagesSquare } from "lucide-react";
import { lazy, Suspense } from "react";

import type { ListedCouncil } from "../council/client";
import { go } from "../session/route";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/IconButton";
import { liveCouncilClient } from "./councils";
import { useRoom } from "./directory";
import { onEscape } from "./keys";

const CouncilPanel = lazy(() => import("../council/CouncilPanel"));

/** Takes the channel's place beside the council's thread. */
export function CouncilPane({ council, inFront }: { council: ListedCouncil; inFront: boolean }) {
  const { me } = useRoom();
  const { id, channel, thread } = council;
  const close = () => go("channel", channel);
  return (
    <section
      className="pane council"
      aria-label="Council"
      data-in-front={inFront}
      onKeyDown={onEscape(close)}
    >
      <header className="pane-header">
        <IconButton icon={ArrowLeft} label="Back to the channel" onClick={close} />
        <h1 className="ellipsis">Council {id}</h1>
        <button className="hx-button when-narrow" onClick={() => go("channel", channel, thread)}>
          <MessagesSquare /> Thread
        </button>
      </header>
      <div className="panel-scroller">
        <Boundary>
          <Suspense>
            <CouncilPanel key={id} client={liveCouncilClient} id={id} steers={me.operator} />
          </Suspense>
        </Boundary>
      </div>
    </section>
  );
}
