import type { ReactNode } from "react";

import { Avatar } from "../ui/Avatar";
import type { Challenge, Council, CouncilClient } from "./client";
import { Part } from "../ui/Part";

interface Props {
  client: CouncilClient;
  council: Council;
}

export const isOpen = (challenge: Challenge) => challenge.fate === "open";

export function OpenChallenges({ client, council }: Props) {
  const open = council.challenges.filter(isOpen);
  return <Remarks client={client} title="Open challenges" remarks={open} about={target} blocking />;
}

export function PastChallenges({ client, council }: Props) {
  const past = council.challenges.filter((challenge) => !isOpen(challenge));
  const about = (challenge: Challenge) => (
    <>
      {target(challenge)} · <b>{challenge.fate}</b>
    </>
  );
  return <Remarks client={client} title="Past challenges" remarks={past} about={about} />;
}

export function Findings({ client, council }: Props) {
  return <Remarks client={client} title="Findings" remarks={council.findings} />;
}

function target({ number, version }: Challenge): string {
  return `challenge ${number}${version ? `, to version ${version}` : ""}`;
}

interface ListProps<Remark> {
  client: CouncilClient;
  title: string;
  remarks: Remark[];
  about?: (remark: Remark) => ReactNode;
  blocking?: boolean;
}

function Remarks<Remark extends { seat: string; text: string }>(props: ListProps<Remark>) {
  const { client, title, remarks, about, blocking } = props;
  if (!remarks.length) return null;
  return (
    <Part title={title} aside={remarks.length}>
      <ul className="hx-card hx-remarks" data-blocking={blocking}>
        {remarks.map((remark, index) => (
          <li key={index}>
            <Avatar name={remark.seat} kind="seat" small />
            <p>
              <strong>{remark.seat}</strong> <span className="hx-note">{about?.(remark)}</span>
            </p>
            <client.Markdown text={remark.text} />
          </li>
        ))}
      </ul>
    </Part>
  );
}
