import type { CouncilClient } from "../council/client";
import { Markdown as PostMarkdown } from "../markdown/Markdown";
import type { OperatorClient, Picture } from "../operator/client";
import type { OrderClient } from "../order/client";
import { type Connection, path } from "./connection";

const NOBODY = new Set<string>();

function Markdown({ text }: { text: string }) {
  return <PostMarkdown text={text} names={NOBODY} me="" />;
}

/** What the shared components need, over either page's connection. */
export function clientsOf({ request, openSocket }: Connection) {
  const perform = <Result,>(action: string, args: object) =>
    request<Result>("POST", path`actions/${action}`, args);

  /** It polls. A page that hears of a council's posts adds `watch`. */
  const councilClient: CouncilClient = {
    show: (council) => request("GET", path`councils/${council}`),
    perform,
    Markdown,
  };

  const orderClient: OrderClient = {
    show: (order) => request("GET", path`orders/${order}`),
    diff: (order) => request("GET", path`orders/${order}/diff`),
    perform,
    Markdown,
  };

  const operatorClient: OperatorClient = {
    perform,
    openTerminal(target, onPicture, onEnd) {
      const socket = openSocket<Picture | { error: string }>("terminal", target, {
        onMessage(message) {
          if ("lines" in message) {
            onPicture(message);
          } else {
            socket.close();
            onEnd(message.error);
          }
        },
        onClose: () => onEnd("the connection to the terminal was lost"),
      });
      return { press: (keys) => socket.send({ keys }), close: socket.close };
    },
  };

  return { councilClient, orderClient, operatorClient };
}
