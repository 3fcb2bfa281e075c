import { ArrowLeft, MessagesSquare } from "lucide-react";

import type { ListedCouncil } from "../council/client";
import CouncilPanel from "../council/CouncilPanel";
import OrderPanel from "../order/OrderPanel";
import { useSignal } from "../session/signal";
import { ownerOf } from "../tree/nodes";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { councilClient, orderClient } from "./clients";
import { CouncilLink } from "./CouncilLink";
import { councils, shownCouncil } from "./councils";
import { showPost, useMattermost } from "./host";
import { type Overview, useOverview } from "./overview";

/** The right-hand sidebar: one council, or else what the open channel has. */
export default function Panel() {
  const overview = useOverview();
  const council = useSignal(shownCouncil);
  if (council) return <OneCouncil council={council} steers={Boolean(overview?.me.operator)} />;
  if (overview) return <InChannel overview={overview} />;
  return <Problem text="Helix cannot be reached, or does not accept your login" />;
}

function OneCouncil({ council, steers }: { council: ListedCouncil; steers: boolean }) {
  const { id, room, thread } = council;
  return (
    <section aria-label="Council">
      <header>
        <IconButton icon={ArrowLeft} label="All councils" onClick={() => shownCouncil.set(null)} />
        <h2>
          Council {id} <span className="hx-note">in {room}</span>
        </h2>
        <button type="button" className="hx-button" onClick={() => showPost(thread)}>
          <MessagesSquare /> Thread
        </button>
      </header>
      <CouncilPanel key={id} client={councilClient} id={id} steers={steers} />
    </section>
  );
}

function InChannel({ overview: { me, tree } }: { overview: Overview }) {
  const channel = useMattermost(({ channels }) => channels.currentChannelId);
  const listed = useSignal(councils);
  const order = ownerOf(tree, channel)?.order;
  return (
    <>
      {order && (
        <section aria-label="Order">
          <header>
            <h2>Order {order}</h2>
          </header>
          <OrderPanel key={order} client={orderClient} id={order} steers={me.operator} />
        </section>
      )}
      <section aria-label="Councils">
        <header>
          <h2>Councils</h2>
        </header>
        {listed.length === 0 && <p className="hx-muted">This channel has had none.</p>}
        {listed.toReversed().map((council) => (
          <CouncilLink key={council.id} council={council}>
            <span className="hx-question">{council.question}</span>
          </CouncilLink>
        ))}
      </section>
    </>
  );
}
