/**
 * A stand-in for Mattermost's web app, for the plugin's tests: its registry, store, theme variables
 * and sidebar markup, and little else. Options: `react` (17, 18 or 19), `theme` (light or dark) and
 * `flatThreads` (replies are not collapsed).
 */

import { BASE, load, options } from "./page";

const version = options.get("react") ?? "18";
await load(`${BASE}/static/react-${version}.js`, version === "19" ? "module" : undefined);
void import("./start");
