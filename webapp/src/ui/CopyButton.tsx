import { Check, Copy, X } from "lucide-react";
import { useState } from "react";

import { IconButton } from "./IconButton";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState<{ icon: typeof Copy; label: string }>();
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome({ icon: Check, label: "Copied" });
    } catch {
      // A page on plain HTTP, other than on loopback, has no clipboard.
      setOutcome({ icon: X, label: "The browser refused; select the text and copy it" });
    }
  };
  return (
    <IconButton
      icon={Copy}
      label={label}
      {...outcome}
      onClick={() => void copy()}
      onBlur={() => setOutcome(undefined)}
    />
  );
}
