import { Check } from "lucide-react";
import { type ChangeEvent, useState } from "react";

import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";

interface Props {
  label: string;
  hint?: string;
  value: string | number | null;
  /** A list of choices gives each value's label. */
  kind: "line" | "text" | "number" | Record<string, string>;
  /** An emptied setting is null, which means its default. */
  onSave: (value: string | number | null) => Promise<unknown>;
}

export function Setting({ label, hint, value, kind, onSave }: Props) {
  const stored = String(value ?? "");
  const [edit, setEdit] = useState<{ text: string; of: string; saved?: true }>();
  // Once the daemon's own value arrives, that is what shows.
  if (edit?.saved && edit.of !== stored) setEdit({ text: stored, of: stored, saved: true });
  const task = useTask();
  const text = edit?.text ?? stored;

  const save = async () => {
    await onSave(text.trim() === "" ? null : kind === "number" ? Number(text) : text.trim());
    setEdit({ text, of: stored, saved: true });
  };
  const control = {
    className: "hx-input",
    "aria-label": label,
    value: text,
    onChange: (event: ChangeEvent<{ value: string }>) =>
      setEdit({ text: event.target.value, of: stored }),
  };

  return (
    <form
      className="hx-setting"
      onSubmit={(event) => {
        event.preventDefault();
        task.run(save);
      }}
    >
      <div>
        <strong>{label}</strong>
        {hint && <small className="hx-muted">{hint}</small>}
      </div>
      {kind === "line" && <input {...control} placeholder="default" />}
      {kind === "text" && <textarea {...control} rows={2} placeholder="none" />}
      {kind === "number" && <input {...control} type="number" step="any" placeholder="default" />}
      {typeof kind === "object" && (
        <select {...control}>
          {Object.entries(kind).map(([choice, title]) => (
            <option key={choice} value={choice}>
              {title}
            </option>
          ))}
        </select>
      )}
      <span role="status">
        {edit?.saved ? (
          <>
            <Check /> Saved
          </>
        ) : (
          text !== stored && (
            <button className="hx-button" data-tone="primary">
              Save
            </button>
          )
        )}
      </span>
      <Problem text={task.problem} />
    </form>
  );
}
