type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

const LOGGED_OUT = 4401;

/** How a page reaches the daemon, and proves who it is. */
export interface Access {
  addressOf: (where: string) => URL;
  /** Asked anew for each request and each socket. */
  login: () => Login;
}

export interface Login {
  headers: Record<string, string>;
  credentials?: RequestCredentials;
  /** Joins a socket's first message. */
  hello?: object;
  onRefused?: (where: string) => void;
}

export interface SocketHandlers<Message> {
  onMessage: (message: Message) => void;
  /** Not called after `close()`. */
  onClose: () => void;
}

export type Connection = ReturnType<typeof connect>;

/** A path under api/, with each value escaped. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function connect({ addressOf, login }: Access) {
  async function request<T = unknown>(
    method: Method,
    where: string,
    body?: object,
    signal?: AbortSignal,
  ) {
    const text = await (await send(method, where, body, signal)).text();
    return JSON.parse(text || "null") as T;
  }

  async function download(where: string): Promise<Blob> {
    return (await send("GET", where)).blob();
  }

  function openSocket<Message>(where: string, hello: object, on: SocketHandlers<Message>) {
    const used = login();
    const socket = new WebSocket(addressOf(where).href.replace(/^http/, "ws"));
    const send = (message: object) => {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    };
    socket.onopen = () => send({ ...hello, ...used.hello });
    socket.onmessage = (event: MessageEvent<string>) =>
      on.onMessage(JSON.parse(event.data) as Message);
    socket.onclose = (event) => {
      if (event.code === LOGGED_OUT) used.onRefused?.(where);
      on.onClose();
    };
    const close = () => {
      socket.onmessage = socket.onclose = null;
      socket.close();
    };
    return { send, close };
  }

  async function send(method: Method, where: string, body?: object, signal?: AbortSignal) {
    const { headers, credentials, onRefused } = login();
    const raw = body instanceof Blob;
    const response = await fetch(addressOf(where), {
      method,
      credentials,
      signal,
      headers: {
        ...headers,
        ...(body && { "Content-Type": raw ? "application/octet-stream" : "application/json" }),
      },
      body: raw ? body : JSON.stringify(body),
    }).catch(() => {
      throw new Error("Helix cannot be reached; try again when it is back");
    });
    if (response.ok) return response;
    if (response.status === 401) onRefused?.(where);
    const refusal = (await response.json().catch(() => ({}))) as { error?: string };
    throw new Error(refusal.error ?? `the server answered with status ${response.status}`);
  }

  return { request, download, openSocket };
}
