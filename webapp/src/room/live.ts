import { useEffect, useEffectEvent } from "react";

import { openSocket } from "../session/api";
import { Signal } from "../session/signal";
import type { LiveEvent } from "./types";

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 4000;

export const offline = new Signal(false);
const latest = new Signal<LiveEvent>({ type: "changed" });

/** Keeps the socket open until the result is called. Each new connection announces `ready`. */
export function stayConnected(): () => void {
  let socket: { close: () => void };
  let timer: number | undefined;
  let delay = FIRST_RETRY_MS;

  function connect() {
    socket = openSocket<LiveEvent>(
      "live",
      {},
      {
        onMessage(event) {
          if (event.type === "ready") {
            delay = FIRST_RETRY_MS;
            offline.set(false);
          }
          announce(event);
        },
        onClose() {
          offline.set(true);
          timer = setTimeout(connect, delay);
          delay = Math.min(delay * 2, SLOWEST_RETRY_MS);
        },
      },
    );
  }

  connect();
  return () => {
    clearTimeout(timer);
    socket.close();
    offline.set(false);
  };
}

export function announce(event: LiveEvent) {
  latest.set(event);
}

/** Until the result is called. */
export const listen = latest.subscribe;

export function useLive(listener: (event: LiveEvent) => void) {
  const onEvent = useEffectEvent(listener);
  useEffect(() => listen((event) => onEvent(event)), []);
}
