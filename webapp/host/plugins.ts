import type { ClientPluginManifest } from "@mattermost/types/plugins";
import type { ComponentType, ReactNode } from "react";

import type { EditorProps, Plugin, PostEvent, Registry, Theme } from "../src/plugin/mattermost";
import { Signal } from "../src/session/signal";
import { BASE, load } from "./page";
import { api } from "./server";
import { panelIsOpen, store } from "./store";

interface Slots {
  Root?: ComponentType<{ theme: Theme }>;
  SidebarHeader?: ComponentType;
  EditorAction?: ComponentType<EditorProps>;
  Attachment?: ComponentType<{ postId: string }>;
  panel?: { Component: ComponentType; title: string };
  button?: { icon: ReactNode; action: () => void; tooltip: string };
}

export const slots = new Signal<Slots>({});
export const handlers = new Map<string, (message: PostEvent) => void>();

function fill(more: Slots): string {
  slots.set({ ...slots.get(), ...more });
  return Object.keys(more).join();
}

const registry: Required<Registry> = {
  registerRootComponent: (Root) => fill({ Root }),
  registerLeftSidebarHeaderComponent: (SidebarHeader) => fill({ SidebarHeader }),
  registerPostEditorActionComponent: (EditorAction) => fill({ EditorAction }),
  registerPostMessageAttachmentComponent: (Attachment) => fill({ Attachment }),
  registerRightHandSidebarComponent: (Component, title) => ({
    id: fill({ panel: { Component, title } }),
    showRHSPlugin: () => panelIsOpen.set(true),
    hideRHSPlugin: () => panelIsOpen.set(false),
    toggleRHSPlugin: () => panelIsOpen.set(!panelIsOpen.get()),
  }),
  registerChannelHeaderButtonAction: (icon, action, _, tooltip) =>
    fill({ button: { icon, action, tooltip } }),
  registerWebSocketEventHandler: (event, handler) => void handlers.set(event, handler),
  registerReconnectHandler: () => undefined, // this page never reconnects
};

let plugin: Plugin | undefined;

/** As in the oldest servers, a plugin must have registered by the time that its script has run. */
export async function loadPlugins() {
  window.registerPlugin = (_, registered) => (plugin = registered);
  for (const { id, webapp } of await api<ClientPluginManifest[]>("GET", "/plugins/webapp")) {
    await load(BASE + webapp.bundle_path.replace("/static/", "/static/plugins/"));
    if (!plugin) throw new Error(`${id} did not register`);
    await plugin.initialize(registry, store);
  }
}

export function removePlugins() {
  slots.set({});
  plugin?.uninitialize();
  handlers.clear();
}
