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
export class Stored<T> extends Signal<T> {
  readonly #key: string;

  /** Two Helixes behind one proxy share an origin, and so its storage. `home` tells them apart. */
  constructor(name: string, fallback: T, home = location.pathname) {
    const key = `helix:${home}:${name}`;
    const read = () => (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? fallback;
    super(read());
    this.#key = key;
    addEventListener("storage", (event) => {
      // Not written back, which could undo the other tab's next change.
      if (event.key === key) super.set(read());
    });
  }

  set(value: T) {
    super.set(value);
    localStorage.setItem(this.#key, JSON.stringify(value));
  }
}
