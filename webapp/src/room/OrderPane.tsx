import { X } from "lucide-react";
import { lazy, Suspense } from "react";

import { orderClient } from "../session/api";
import { go } from "../session/route";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/IconButton";
import { useRoom } from "./directory";
import { onEscape } from "./keys";

const OrderPanel = lazy(() => import("../order/OrderPanel"));

/** Takes a thread's place beside the order's channel. */
export function OrderPane({ channel, order }: { channel: string; order: number }) {
  const { me } = useRoom();
  const close = () => go("channel", channel);
  return (
    <section className="pane thread order" aria-label="Order" onKeyDown={onEscape(close)}>
      <header className="pane-header">
        <h2>Order {order}</h2>
        <IconButton icon={X} label="Close the order" onClick={close} />
      </header>
      <div className="panel-scroller">
        <Boundary>
          <Suspense>
            <OrderPanel key={order} client={orderClient} id={order} steers={me.operator} />
          </Suspense>
        </Boundary>
      </div>
    </section>
  );
}
