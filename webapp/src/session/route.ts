import { useSyncExternalStore } from "react";

/** The parts of the address after `#/`: `["channel", id, thread?]` or `["operator", ...]`. */
export function useRoute(): string[] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  try {
    return hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return []; // a mangled address
  }
}

export function hrefOf(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

export function go(...parts: string[]) {
  location.hash = hrefOf(...parts);
}

function subscribe(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}
