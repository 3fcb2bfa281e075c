import type { CouncilClient } from "../council/client";
import { clientsOf } from "../session/clients";
import { daemon } from "./daemon";
import { news } from "./host";

const clients = clientsOf(daemon);

export const { operatorClient, orderClient } = clients;

/** A council's status post is edited after each of its events, so its thread is all the news. */
export const councilClient: CouncilClient = {
  ...clients.councilClient,
  watch: (thread, onChange) =>
    news.subscribe((post) => {
      if (!post || post.root_id === thread) onChange();
    }),
};
