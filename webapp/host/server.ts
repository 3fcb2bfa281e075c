import type { UserProfile } from "@mattermost/types/users";

import { BASE, options } from "./page";

let token = "";

async function send(method: string, path: string, body?: object) {
  const response = await fetch(`${BASE}/api/v4${path}`, {
    method,
    headers: { Authorization: `Bearer ${token}`, "X-Requested-With": "XMLHttpRequest" },
    body: body instanceof FormData ? body : JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function api<T>(method: "GET" | "POST", path: string, body?: object): Promise<T> {
  return (await (await send(method, path, body)).json()) as T;
}

/** The answer also sets the HttpOnly cookie, which is all that the plugin has. */
export async function logIn(): Promise<UserProfile> {
  const login = { login_id: options.get("user"), password: options.get("password") };
  const response = await send("POST", "/users/login", login);
  token = response.headers.get("Token") ?? "";
  return (await response.json()) as UserProfile;
}

export interface ServerEvent {
  event?: string;
  data: { post: string };
}

/** Resolves once the server has said hello. */
export function listen(onEvent: (message: ServerEvent) => void) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${BASE}/api/v4/websocket`);
  socket.onopen = () =>
    socket.send(JSON.stringify({ seq: 1, action: "authentication_challenge", data: { token } }));
  return new Promise<void>((resolve) => {
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      onEvent(JSON.parse(data) as ServerEvent);
      resolve();
    };
  });
}
