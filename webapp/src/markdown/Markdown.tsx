import "./markdown.css";

import { createElement, Fragment, memo, type ReactNode } from "react";

import { CodeBlock } from "./CodeBlock";
import { withEmoji } from "./emoji";
import { nameIn, splitAtMentions } from "./mentions";
import { type Branch, parse } from "./parser";

interface Props {
  text: string;
  /** Whose mentions are highlighted. */
  names: ReadonlySet<string>;
  me: string;
}

/** Thousands of nested emphases would overflow the stack. */
const DEEPEST = 40;

/** Builds elements from tokens, so that no text of a post is ever read as HTML. */
export const Markdown = memo(function Markdown({ text, names, me }: Props) {
  function drawAll(branches: Branch[], depth: number): ReactNode {
    if (depth > DEEPEST) return "…";
    return branches.map((branch, index) => <Fragment key={index}>{draw(branch, depth)}</Fragment>);
  }

  function draw({ token, children }: Branch, depth: number): ReactNode {
    const inside = drawAll(children, depth + 1);
    const attribute = (name: string) => token.attrGet(name)?.toString();
    switch (token.type) {
      case "text":
      case "text_special":
        return splitAtMentions(withEmoji(token.content)).map(drawWords);
      case "softbreak":
      case "hardbreak":
        return <br />;
      case "hr":
        return <hr />;
      case "code_inline":
        return <code>{token.content}</code>;
      case "fence":
      case "code_block":
        return <CodeBlock code={token.content} language={token.info.trim().split(/\s/)[0] ?? ""} />;
      case "link_open":
        return <Link href={attribute("href")}>{inside}</Link>;
      case "image": // Loading it would tell its server who is reading.
        return <Link href={attribute("src")}>{token.content || attribute("src")}</Link>;
      case "ordered_list_open":
        return <ol start={Number(attribute("start") ?? 1)}>{inside}</ol>;
      case "table_open":
        return (
          <div className="table-scroll">
            <table>{inside}</table>
          </div>
        );
      case "th_open":
      case "td_open":
        return createElement(
          token.tag,
          { "data-align": attribute("style")?.split(":")[1] },
          inside,
        );
      default:
        return token.tag && !token.hidden ? createElement(token.tag, null, inside) : inside;
    }
  }

  function drawWords(part: string, index: number): ReactNode {
    if (index % 2 === 0 || !names.has(nameIn(part))) return part;
    return (
      <span key={index} className="mention" data-me={nameIn(part) === me}>
        {part}
      </span>
    );
  }

  return <div className="markdown">{drawAll(parse(text), 0)}</div>;
});

function Link({ href, children }: { href?: string; children: ReactNode }) {
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
