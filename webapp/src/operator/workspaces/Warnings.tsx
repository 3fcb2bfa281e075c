import { Sentence } from "../../ui/Problem";

/** It was done, but may not have the effect that was meant. */
export function Warnings({ of }: { of: string[] }) {
  return of.map((text) => (
    <p key={text} className="hx-warning" role="status">
      <Sentence text={text} />
    </p>
  ));
}
