import "../ui/ui.css";
import "./plugin.css";

import { type ReactNode, Suspense, useCallback, useState } from "react";

import { Signal, useSignal } from "../session/signal";
import { Boundary } from "../ui/Boundary";

/** All of the plugin's styles. Only islands adopt it. */
export const sheet = new CSSStyleSheet();
export const isDark = new Signal(false);

interface Props {
  place: "sidebar" | "composer" | "post" | "panel" | "dialog";
  children: ReactNode;
}

/** A shadow tree: Mattermost's styles stay out and Helix's stay in, but the theme is inherited. */
export function Island({ place, children }: Props) {
  const [shadow, setShadow] = useState<ShadowRoot>();
  const dark = useSignal(isDark);
  const attach = useCallback((element: HTMLElement | null) => {
    if (!element) return;
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    setShadow(root);
  }, []);
  const content = (
    // Mattermost cannot see the buttons in here. It would take a click on one for a click on the
    // post around it, and the space bar for the start of a message.
    <div
      className="hx hx-island"
      data-place={place}
      data-dark={dark}
      onClick={(event) => {
        if (place === "post") event.stopPropagation();
      }}
      onKeyDown={(event) => {
        if (event.key === " ") event.stopPropagation();
      }}
    >
      <Boundary>
        <Suspense fallback={null}>{children}</Suspense>
      </Boundary>
    </div>
  );
  return <div ref={attach}>{shadow && window.ReactDOM.createPortal(content, shadow)}</div>;
}
