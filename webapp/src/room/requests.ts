import type { Post } from "./types";

/** How a seat's request ends, until it is edited to say who decided. See protocols/approvals.py. */
const ENDINGS = {
  approval: /or `deny \w+` denies it\. So does silence for \S+ minutes\.$/,
  "an answer": /reply in this thread\. After \S+ minutes I go on without an answer\.$/,
};

/** The reactions that a seat puts on its own request, so that deciding is one click. */
export const VERDICTS = new Map([
  ["white_check_mark", "Allow once"],
  ["repeat", "Allow for the conversation"],
  ["x", "Deny"],
]);

/** What the post's seat is waiting for, if anything. */
export function awaitedBy({ author, key, text }: Post): string | undefined {
  // A model can write a request's words in its answer, but cannot choose its key.
  if (author.kind !== "seat" || !key?.includes(":ask-")) return undefined;
  return Object.entries(ENDINGS).find(([, ending]) => ending.test(text))?.[0];
}

export function waitingLine(posts: Post[]): string | undefined {
  const request = posts.find(awaitedBy);
  return request && `${request.author.name} is waiting for ${awaitedBy(request) ?? ""}`;
}
