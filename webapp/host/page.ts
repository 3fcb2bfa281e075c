/** The address is `BASE/TEAM/channels/NAME?user=…&password=…`, with the options that main.ts lists. */

export const options = new URLSearchParams(location.search);

const parts = location.pathname.split("/");
export const BASE = parts.slice(0, -3).join("/");
export const [TEAM = "", , FIRST_CHANNEL = ""] = parts.slice(-3);

export function load(src: string, type = "text/javascript") {
  return new Promise((onload, onerror) => {
    const script = Object.assign(document.createElement("script"), { src, type, onload, onerror });
    document.head.append(script);
  });
}
