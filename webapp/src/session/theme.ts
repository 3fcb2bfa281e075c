import { Stored } from "./signal";

const chosen = new Stored<"light" | "dark" | "system">("theme", "system");

export function applyTheme() {
  const apply = () => (document.documentElement.dataset.theme = chosen.get());
  chosen.subscribe(apply);
  apply();
}

/** Toggling back to the system's own theme follows the system again. */
export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const opposite = system === "dark" ? "light" : "dark";
  chosen.set(chosen.get() === opposite ? "system" : opposite);
}
