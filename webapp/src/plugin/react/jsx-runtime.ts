/** Each React makes its elements in its own way, and Mattermost lends only `createElement`. */

import type { ElementType, Key, ReactNode } from "react";

import { createElement } from "./index";

export { Fragment } from "./index";

export function jsx(type: ElementType, props: object, key?: Key) {
  return createElement(type, keyed(props, key));
}

export function jsxs(type: ElementType, props: { children: ReactNode[] }, key?: Key) {
  return createElement(type, keyed(props, key), ...props.children);
}

function keyed(props: object, key?: Key) {
  return key === undefined ? props : { ...props, key };
}
