import MarkdownIt, { type Token } from "markdown-it";

export interface Branch {
  token: Token;
  children: Branch[];
}

// With `html` off, a tag is ordinary text; so is a link that fails `validateLink`.
const parser = new MarkdownIt({ html: false, linkify: true });
parser.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
parser.linkify.set({ fuzzyLink: false }); // or `setup.py` would be a link

/** A table's short rows are padded, so one post can ask for enough cells to freeze the page. */
const MOST_TOKENS = 30_000;

export function parse(text: string): Branch[] {
  const tokens = parser.parse(text, {});
  return nest(tokens.length > MOST_TOKENS ? parser.parseInline(text, {}) : tokens);
}

/** markdown-it gives a flat list, in which tokens open and close their parents. */
function nest(tokens: Token[]): Branch[] {
  const top: Branch[] = [];
  const open: Branch[] = [];
  for (const token of tokens) {
    if (token.nesting < 0) {
      open.pop();
      continue;
    }
    const branch = { token, children: nest(token.children ?? []) };
    (open.at(-1)?.children ?? top).push(branch);
    if (token.nesting > 0) open.push(branch);
  }
  return top;
}
