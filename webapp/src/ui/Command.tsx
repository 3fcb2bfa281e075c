import { CopyButton } from "./CopyButton";

/** One line that is meant to be copied. */
export function Command({ text, label = "Copy the command" }: { text: string; label?: string }) {
  return (
    <div className="hx-command">
      <code>{text}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}
