import { useEffect, useState } from "react";

import { CopyButton } from "../ui/CopyButton";

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const [highlighted, setHighlighted] = useState<{ code: string; html: string }>();
  useEffect(() => {
    if (!language) return;
    import("highlight.js/lib/common").then(
      ({ default: highlighter }) => {
        if (!highlighter.getLanguage(language)) return;
        setHighlighted({ code, html: highlighter.highlight(code, { language }).value });
      },
      () => undefined, // offline: the code stays plain
    );
  }, [code, language]);

  return (
    <div className="code-block">
      <header>
        <span>{language || "text"}</span>
        <CopyButton text={code.replace(/\n$/, "")} label="Copy the code" />
      </header>
      <pre>
        {highlighted?.code === code ? (
          // highlight.js escapes the code, and adds only its own spans.
          <code dangerouslySetInnerHTML={{ __html: highlighted.html }} />
        ) : (
          <code>{code}</code>
        )}
      </pre>
    </div>
  );
}
