import { messageOf } from "../ui/useTask";
import { request, token } from "./api";
import { Signal } from "./signal";

export const linkAttempt = new Signal<{ pending?: true; problem?: string }>({});

export function watchForLoginLinks() {
  addEventListener("hashchange", () => void redeemLink());
  void redeemLink();
}

export async function logOut() {
  await request("POST", "logout");
  linkAttempt.set({});
  token.set(null);
}

async function redeemLink() {
  const code = /^#login=(.*)/.exec(location.hash)?.[1];
  if (code === undefined) return;
  history.replaceState(null, "", location.pathname);
  linkAttempt.set({ pending: true });
  try {
    token.set((await request<{ token: string }>("POST", "login", { code })).token);
    linkAttempt.set({});
  } catch (error) {
    linkAttempt.set({ problem: messageOf(error) });
  }
}
