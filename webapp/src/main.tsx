import "@fontsource-variable/inter";
import "./page.css";
import "./ui/ui.css";

import { createRoot } from "react-dom/client";

import { App } from "./App";
import { watchForLoginLinks } from "./session/login";
import { applyTheme } from "./session/theme";

applyTheme();
watchForLoginLinks();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
