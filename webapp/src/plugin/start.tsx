import type { Post } from "@mattermost/types/posts";
import { Landmark } from "lucide-react";
import { lazy } from "react";

import { Island, sheet } from "./Island"; // first, so that the common styles come first
import { Composer } from "./Composer";
import { shownCouncil } from "./councils";
import { closeDialog } from "./dialog";
import { host, news } from "./host";
import { keepChosen } from "./library";
import type { Registry, Store } from "./mattermost";
import { Root } from "./Root";
import { Sidebar } from "./Sidebar";
import { UnderPost } from "./UnderPost";

const Panel = lazy(() => import("./Panel"));

const PANEL = "Councils and work orders";

/** Returns what `uninitialize` does. Mattermost itself takes back all that is registered. */
export function start(registry: Registry, store: Store, built: { port: string; styles: string }) {
  const showPanel = () => store.dispatch(panel.showRHSPlugin);
  const togglePanel = () => {
    shownCouncil.set(null);
    store.dispatch(panel.toggleRHSPlugin);
  };
  Object.assign(host, { store, port: built.port, showPanel });
  sheet.replaceSync(built.styles);

  const panel = registry.registerRightHandSidebarComponent(RightSidebar, "Helix");
  registry.registerChannelHeaderButtonAction(<Landmark size={16} />, togglePanel, PANEL, PANEL);
  registry.registerRootComponent(Root);
  registry.registerLeftSidebarHeaderComponent(Sidebar);
  registry.registerPostEditorActionComponent?.(Composer);
  registry.registerPostMessageAttachmentComponent(UnderPost);

  for (const event of ["posted", "post_edited", "post_deleted"])
    registry.registerWebSocketEventHandler(event, ({ data }) => {
      const post = JSON.parse(data.post) as Post;
      if (event !== "post_deleted") keepChosen(post);
      news.set(post);
    });
  registry.registerReconnectHandler(() => news.set(null));
  return closeDialog;
}

function RightSidebar() {
  return (
    <Island place="panel">
      <Panel />
    </Island>
  );
}
