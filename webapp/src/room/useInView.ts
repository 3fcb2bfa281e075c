import { useEffect, useState } from "react";

/** A ref for an element, whether it is on screen, and whether it ever was. */
export function useInView() {
  const [element, ref] = useState<Element | null>(null);
  const [sight, setSight] = useState({ inView: false, seen: false });
  useEffect(() => {
    if (!element) return;
    const observer = new IntersectionObserver((entries) => {
      const inView = entries.at(-1)?.isIntersecting ?? false;
      setSight((old) => ({ inView, seen: old.seen || inView }));
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return [ref, sight] as const;
}
