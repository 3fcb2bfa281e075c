/** Stands for `react` in the plugin: Mattermost's own copy, which may be as old as 17. */

export const {
  Component,
  Fragment,
  Suspense,
  createContext,
  createElement,
  forwardRef,
  lazy,
  memo,
  useCallback,
  useContext,
  useEffect,
  useLayoutEffect,
  useMemo,
  useReducer,
  useRef,
  useState,
} = window.React;

/** React 17 has none. */
export function useSyncExternalStore<T>(subscribe: (on: () => void) => () => void, get: () => T) {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const shown = get();
  useEffect(() => {
    const check = () => {
      if (get() !== shown) redraw();
    };
    check();
    return subscribe(check);
  }, [subscribe, get, shown]);
  return shown;
}
