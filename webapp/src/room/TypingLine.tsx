import { useEffect, useState } from "react";

import { useLive } from "./live";
import type { Place } from "./types";

const SHOWN_MS = 5000;
const LIST = new Intl.ListFormat("en");

export function TypingLine({ place }: { place: Place }) {
  const [typists, setTypists] = useState<{ name: string; until: number }[]>([]);
  const isHere = (other: Place) => other.channel === place.channel && other.thread === place.thread;
  const without = (name: string) => (all: typeof typists) =>
    all.filter((typist) => typist.name !== name);

  useLive((event) => {
    if (event.type === "typing" && isHere(event)) {
      const typist = { name: event.user, until: Date.now() + SHOWN_MS };
      setTypists((all) => [...without(event.user)(all), typist]);
    } else if (event.type === "post" && event.post.channel === place.channel) {
      // A seat edits its progress, and people react to its posts, while it types on.
      const { author, created_at, changed_at } = event.post;
      if (changed_at === created_at) setTypists(without(author.name));
    }
  });

  const [oldest] = typists;
  useEffect(() => {
    if (!oldest) return;
    const timer = setTimeout(
      () => setTypists((all) => all.filter((typist) => typist !== oldest)),
      oldest.until - Date.now(),
    );
    return () => clearTimeout(timer);
  }, [oldest]);

  const names = typists.map((typist) => typist.name).sort();
  return (
    <p className="typing ellipsis" role="status">
      {oldest && `${LIST.format(names)} ${names.length > 1 ? "are" : "is"} typing…`}
    </p>
  );
}
