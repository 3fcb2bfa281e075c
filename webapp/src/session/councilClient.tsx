import type { CouncilClient } from "../council/client";
import { Markdown } from "../markdown/Markdown";
import { path, request } from "./api";

const NOBODY = new Set<string>();

/** It polls, since a council in Mattermost sends this page no news. */
export const councilClient: CouncilClient = {
  show: (council) => request("GET", path`councils/${council}`),
  perform: (action, args) => request("POST", path`actions/${action}`, args),
  Markdown: ({ text }) => <Markdown text={text} names={NOBODY} me="" />,
};
