import { Stored } from "./signal";

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

const LOGGED_OUT = 4401;

/** Not a cookie, which a browser would also send to every other port of the host. */
export const token = new Stored<string | null>("token", null);

/** A path under api/, with each value escaped. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export async function request<T = unknown>(method: Method, where: string, body?: object) {
  const text = await (await send(method, where, body)).text();
  return JSON.parse(text || "null") as T;
}

export async function download(where: string): Promise<Blob> {
  return (await send("GET", where)).blob();
}

export interface SocketHandlers<Message> {
  onMessage: (message: Message) => void;
  /** Not called after `close()`. */
  onClose: () => void;
}

export function openSocket<Message>(where: string, hello: object, on: SocketHandlers<Message>) {
  const used = token.get();
  const socket = new WebSocket(addressOf(where).href.replace(/^http/, "ws"));
  const send = (message: object) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  socket.onopen = () => send({ ...hello, token: used });
  socket.onmessage = (event: MessageEvent<string>) =>
    on.onMessage(JSON.parse(event.data) as Message);
  socket.onclose = (event) => {
    if (event.code === LOGGED_OUT) forget(used);
    on.onClose();
  };
  const close = () => {
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
  return { send, close };
}

async function send(method: Method, where: string, body?: object): Promise<Response> {
  const used = token.get();
  const raw = body instanceof Blob;
  const response = await fetch(addressOf(where), {
    method,
    headers: {
      ...(used && { Authorization: `Bearer ${used}` }),
      ...(body && { "Content-Type": raw ? "application/octet-stream" : "application/json" }),
    },
    body: raw ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("Helix cannot be reached; try again when it is back");
  });
  if (response.ok) return response;
  // A spent link says nothing about the login that this browser already has.
  if (response.status === 401 && where !== "login") forget(used);
  const refusal = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(refusal.error ?? `the server answered with status ${response.status}`);
}

function forget(refused: string | null) {
  if (token.get() === refused) token.set(null);
}

function addressOf(where: string): URL {
  return new URL(`api/${where}`, document.baseURI);
}
