/** All that the plugin takes from Mattermost's web app. */

import type { FileInfo } from "@mattermost/types/files";
import type { GlobalState } from "@mattermost/types/store";
import type { ComponentType, ReactNode } from "react";

export interface Registry {
  registerRootComponent(component: ComponentType<{ theme: Theme }>): string;
  registerLeftSidebarHeaderComponent(component: ComponentType): string;
  /** Older servers lack it. */
  registerPostEditorActionComponent?(component: ComponentType<EditorProps>): string;
  registerPostMessageAttachmentComponent(component: ComponentType<{ postId: string }>): string;
  registerRightHandSidebarComponent(
    component: ComponentType,
    title: string,
  ): Record<"showRHSPlugin" | "hideRHSPlugin" | "toggleRHSPlugin", object> & { id: string };
  registerChannelHeaderButtonAction(
    icon: ReactNode,
    action: () => void,
    dropdownText: string,
    tooltipText: string,
  ): string;
  registerWebSocketEventHandler(event: string, handler: (message: PostEvent) => void): void;
  registerReconnectHandler(handler: () => void): void;
}

export interface Store {
  getState: () => GlobalState;
  subscribe: (listener: () => void) => () => void;
  dispatch: (action: object) => unknown;
}

export interface Plugin {
  initialize(registry: Registry, store: Store): void | Promise<void>;
  uninitialize(): void;
}

export interface Theme {
  /** `#rrggbb` */
  centerChannelBg: string;
}

export interface EditorProps {
  draft: { message: string; channelId: string; fileInfos: FileInfo[] };
  updateText: (message: string) => void;
}

export interface PostEvent {
  /** The post is JSON. */
  data: { post: string };
}

declare global {
  interface Window {
    React: typeof import("react");
    ReactDOM: typeof import("react-dom");
    /** Its paths start after `basename`. */
    WebappUtils: { browserHistory: { push: (path: string) => void } };
    /** The subpath that the server is under, with no closing slash. */
    basename?: string;
    registerPlugin: (id: string, plugin: Plugin) => void;
  }
}
