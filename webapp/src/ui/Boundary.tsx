import { Component, type ReactNode } from "react";

import { Problem } from "./Problem";

/** Keeps the rest of the page alive when a part that loads on demand cannot be had. */
export class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  render() {
    if (!this.state.failed) return this.props.children;
    return <Problem text="this part of the page could not be shown; reload the page" />;
  }
}
