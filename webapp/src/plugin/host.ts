import type { Post } from "@mattermost/types/posts";
import type { GlobalState } from "@mattermost/types/store";
import { useSyncExternalStore } from "react";

import { Signal, Stored } from "../session/signal";
import type { Store } from "./mattermost";

interface Host {
  store: Store;
  /** The daemon's. */
  port: string;
  showPanel: () => void;
}

/** Filled in before anything is drawn. */
export const host = {} as Host;

export const BASE = window.basename ?? "";

/** Each post that is made, edited or deleted. Null says that some may have been missed. */
export const news = new Signal<Post | null>(null);

/** `select` gives a plain value or a part of the state, and never a new object. */
export function useMattermost<T>(select: (entities: GlobalState["entities"]) => T): T {
  const { subscribe, getState } = host.store;
  return useSyncExternalStore(subscribe, () => select(getState().entities));
}

export function remembered<T>(name: string, fallback: T): Stored<T> {
  return new Stored(name, fallback, `${BASE}/plugins/helix`);
}

/** A path in the open team. */
export function inTeam(...parts: string[]): string {
  const { teams, currentTeamId } = host.store.getState().entities.teams;
  return ["", teams[currentTeamId]?.name ?? "", ...parts].map(encodeURIComponent).join("/");
}

export function go(path: string) {
  window.WebappUtils.browserHistory.push(path);
}

export function showPost(id: string) {
  go(inTeam("pl", id));
}
