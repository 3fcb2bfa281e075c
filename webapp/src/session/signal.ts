import { useSyncExternalStore } from "react";

/** A value that lives outside React, and that components can follow. */
export class Signal<T> {
  #value: T;
  readonly #listeners = new Set<(value: T) => void>();

  constructor(value: T) {
    this.#value = value;
  }

  get = () => this.#value;

  set(value: T) {
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  subscribe = (listener: (value: T) => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };
}

export function useSignal<T>(signal: Signal<T>): T {
  return useSyncExternalStore(signal.subscribe, signal.get);
}

/** A signal that outlasts a reload, and that all tabs share. */
export function stored<T>(name: string, fallback: T): Signal<T> {
  // Two Helixes behind one proxy share an origin, and so its storage.
  const key = `helix:${location.pathname}:${name}`;
  const read = () => (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? fallback;
  const signal = new Signal(read());
  signal.subscribe((value) => localStorage.setItem(key, JSON.stringify(value)));
  addEventListener("storage", (event) => {
    if (event.key === key) signal.set(read());
  });
  return signal;
}
