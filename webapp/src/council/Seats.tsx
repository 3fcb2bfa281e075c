import { Check, CircleDashed, Flag } from "lucide-react";
import type { ReactNode } from "react";

import { Avatar } from "../ui/Avatar";
import { counted } from "../ui/words";
import type { Council, Member } from "./client";
import { Part } from "../ui/Part";
import { isSitting } from "./phases";
import { isOpen } from "./Remarks";

interface Props {
  council: Council;
  controlFor: (seat: string) => ReactNode;
}

export function Seats({ council, controlFor }: Props) {
  return (
    <Part title="Seats">
      <ul className="hx-card hx-members">
        {council.seats.map((seat) => (
          <li key={seat.name} aria-label={seat.name}>
            <Avatar name={seat.name} kind="seat" small />
            <p>
              <strong>{seat.name}</strong> <span className="hx-note">{seat.role}</span>
            </p>
            <p className="hx-standing">
              {seat.working && <span className="hx-at-work">at work</span>}{" "}
              <Stance council={council} seat={seat} />
            </p>
            {controlFor(seat.name)}
          </li>
        ))}
      </ul>
    </Part>
  );
}

function Stance({ council, seat }: { council: Council; seat: Member }) {
  const objects = council.challenges.filter((c) => isOpen(c) && c.seat === seat.name).length;
  const Icon = seat.agrees ? Check : objects ? Flag : CircleDashed;
  // In a council that has failed, a row of green would read as agreement.
  const counts = seat.agrees && (isSitting(council) || council.phase === "agreed");
  return (
    <span className="hx-stance" data-tone={counts ? "good" : objects ? "warn" : undefined}>
      <Icon /> {objects ? `has ${counted(objects, "open challenge")}` : seat.stance}
    </span>
  );
}
