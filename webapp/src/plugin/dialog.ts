import type { ReactElement } from "react";

import { Signal } from "../session/signal";

/** It is drawn at the page's root, since the composer's buttons come and go with their menu. */
export const dialog = new Signal<ReactElement | null>(null);

export function closeDialog() {
  dialog.set(null);
}
