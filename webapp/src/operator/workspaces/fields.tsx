import type { InputHTMLAttributes } from "react";

import { type Kind, lineOf } from "../../tree/nodes";
import type { Workspace } from "./client";

interface TextProps extends Omit<InputHTMLAttributes<HTMLInputElement>, "onChange"> {
  label: string;
  onChange: (text: string) => void;
}

export function TextField({ label, onChange, ...input }: TextProps) {
  return (
    <label className="hx-field">
      {label}
      <input
        className="hx-input"
        autoCapitalize="none"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...input}
      />
    </label>
  );
}

const PARENT_KIND = { system: "system", project: "system", order: "project" };

/** Where a node of this kind can stand, which is never beneath itself. */
export function placesFor(nodes: Workspace[], kind: Kind, self?: Workspace): Workspace[] {
  return nodes.filter(
    (node) =>
      !node.archived &&
      node.kind === PARENT_KIND[kind] &&
      !(self && lineOf(nodes, node.id).some(({ id }) => id === self.id)),
  );
}

interface ParentProps {
  kind: Kind;
  places: Workspace[];
  /** Empty for the top of the tree. */
  value: string;
  onChange: (name: string) => void;
}

export function ParentField({ kind, places, value, onChange }: ParentProps) {
  const required = kind === "order";
  return (
    <label className="hx-field">
      Under
      <select
        className="hx-input"
        required={required}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      >
        <option value="">{required ? "Choose a project" : "Nothing: at the top"}</option>
        {places.map(({ id, name }) => (
          <option key={id} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
