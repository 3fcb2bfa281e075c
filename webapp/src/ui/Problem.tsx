import { CircleAlert } from "lucide-react";

export function Problem({ text }: { text?: string | null }) {
  if (!text) return null;
  return (
    <p className="hx-problem" role="alert">
      <CircleAlert />
      <Sentence text={text} />
    </p>
  );
}

/** The daemon writes for a terminal: in lower case, with names and commands in backticks. */
export function Sentence({ text }: { text: string }) {
  return (
    <span className="hx-sentence" data-capital={!text.startsWith("`")}>
      {text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </span>
  );
}
