import type { Post } from "@mattermost/types/posts";
import type { ReactNode } from "react";

import { App } from "./App";
import { BASE, FIRST_CHANNEL, options, TEAM } from "./page";
import { handlers, loadPlugins } from "./plugins";
import { listen } from "./server";
import { count, navigate, receive } from "./store";

interface AnyReactDOM {
  createRoot?: (root: Element) => { render: (app: ReactNode) => void };
  render: (app: ReactNode, root: Element) => void;
}

window.basename = BASE;
window.WebappUtils = { browserHistory: { push: (path) => void navigate(path) } };
document.documentElement.dataset.theme = options.get("theme") ?? "light";

// Typing anywhere but in a field goes to the composer. From here, a shadow tree has no fields.
document.addEventListener("keydown", ({ key }) => {
  if (key.length === 1 && !document.activeElement?.matches("input, textarea"))
    document.querySelector("textarea")?.focus();
});

await listen((message) => {
  const { event = "", data } = message;
  if (["posted", "post_edited", "post_deleted"].includes(event)) {
    const post = JSON.parse(data.post) as Post;
    receive({ [post.id]: { ...post, delete_at: Number(event === "post_deleted") } });
    if (event === "posted") count(post);
  }
  handlers.get(event)?.(message);
});
await navigate(`/${TEAM}/channels/${FIRST_CHANNEL}`);
await loadPlugins();

const { createRoot, render } = window.ReactDOM as unknown as AnyReactDOM;
const root = document.getElementById("root") as HTMLElement;
if (createRoot) createRoot(root).render(<App />);
else render(<App />, root);
