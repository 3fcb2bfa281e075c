import type { ReactNode } from "react";

interface Props {
  title: string;
  /** Follows the heading, more quietly. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Part({ title, aside, children }: Props) {
  return (
    <section className="hx-part" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <span className="hx-note">{aside}</span>
      </header>
      {children}
    </section>
  );
}
