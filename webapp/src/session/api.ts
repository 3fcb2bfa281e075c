import { clientsOf } from "./clients";
import { connect, type Login } from "./connection";
import { Stored } from "./signal";

/** Not a cookie, which a browser would also send to every other port of the host. */
export const token = new Stored<string | null>("token", null);

const daemon = connect({ addressOf: (where) => new URL(`api/${where}`, document.baseURI), login });

export const { request, download, openSocket } = daemon;
export const { councilClient, operatorClient, orderClient } = clientsOf(daemon);

function login(): Login {
  const used = token.get();
  return {
    headers: used ? { Authorization: `Bearer ${used}` } : {},
    hello: { token: used },
    onRefused(where) {
      // A spent link says nothing about the login that this browser already has.
      if (where !== "login" && token.get() === used) token.set(null);
    },
  };
}
