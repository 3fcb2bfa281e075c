import { useLayoutEffect } from "react";

const LINK = "sidebarItem_";

/** The upper "More unreads" would point for ever at a row that is not there. */
const RULE = `#SidebarContainer :is([data-in-helix-tree], .nav-pills__unread-indicator-top) {
  display: none !important;
}`;

/**
 * Takes these channels out of Mattermost's list, for as long as it is drawn. The rows are marked
 * because a selector that names a thousand of them takes a second to match.
 */
export function HiddenRows({ names }: { names: ReadonlyMap<string, string> }) {
  useLayoutEffect(() => {
    const sidebar = document.getElementById("SidebarContainer");
    if (!sidebar) return;
    const hidden = new Set(Array.from(names.values(), (name) => LINK + name));
    const mark = () => {
      for (const link of sidebar.querySelectorAll(`[id^=${LINK}]`))
        link.closest(".SidebarChannel")?.toggleAttribute("data-in-helix-tree", hidden.has(link.id));
    };
    const observer = new MutationObserver(mark);
    observer.observe(sidebar, { subtree: true, childList: true });
    mark();
    return () => observer.disconnect();
  }, [names]);
  return window.ReactDOM.createPortal(<style>{RULE}</style>, document.head);
}
