interface Props {
  label: string;
  rows?: number;
  value: string;
  onChange: (text: string) => void;
}

/** A few lines that a form cannot do without. */
export function TextAreaField({ label, rows = 3, value, onChange }: Props) {
  return (
    <label className="hx-field">
      {label}
      <textarea
        className="hx-input"
        required
        rows={rows}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}
