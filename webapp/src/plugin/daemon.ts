import { connect } from "../session/connection";
import { BASE, host } from "./host";

const API = "/plugins/helix/api/";

/** The login is Mattermost's own cookie, which no script can read. */
export const daemon = connect({
  addressOf,
  login: () => ({ credentials: "include", headers: { "X-Requested-With": "XMLHttpRequest" } }),
});

/** A bare Mattermost has Helix on another port of its host. Behind a proxy, they share one. */
function addressOf(where: string): URL {
  const { protocol, hostname, port, origin } = location;
  const isBare = protocol === "http:" && port && !BASE; // a subpath's cookie is sent only there
  const root = isBare ? `http://${hostname}:${host.port}` : origin + BASE;
  return new URL(root + API + where);
}
