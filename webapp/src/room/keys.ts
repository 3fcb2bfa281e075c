import type { KeyboardEvent } from "react";

/** A phone's keyboard has no Shift+Enter, and covers half the page when a box takes the focus. */
export const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

export function meansSend(event: KeyboardEvent): boolean {
  return (
    event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && hasKeyboard()
  );
}

/** Unless something inside has already used the key. */
export function onEscape(leave: () => void) {
  return (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented) leave();
  };
}
