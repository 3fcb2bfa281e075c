import { Avatar } from "../ui/Avatar";
import { Problem } from "../ui/Problem";
import { toggled } from "../ui/toggled";
import { useLibrary, useSettings } from "./choices";
import type { CouncilClient, Limits, Room } from "./client";

interface Choosing {
  chosen: string[];
  onChoose: (chosen: string[]) => void;
}

interface RoomProps {
  rooms: Room[];
  room: Room;
  onChange: (id: string) => void;
}

export function RoomField({ rooms, room, onChange }: RoomProps) {
  const inBothChats = rooms.some(({ chat }) => chat !== room.chat);
  return (
    <label className="hx-field">
      Room
      <select className="hx-input" value={room.id} onChange={(e) => onChange(e.target.value)}>
        {rooms.map(({ id, name, chat }) => (
          <option key={id} value={id}>
            {inBothChats ? `${name} (${chat})` : name}
          </option>
        ))}
      </select>
    </label>
  );
}

interface SeatsProps extends Choosing {
  seats: string[];
  roles: ReadonlyMap<string, string>;
  onRole: (seat: string, role: string) => void;
}

export function SeatsField({ seats, chosen, roles, onChoose, onRole }: SeatsProps) {
  return (
    <fieldset className="hx-choices">
      <legend>
        Seats <span className="hx-note">Two or more</span>
      </legend>
      {seats.map((seat) => (
        <div key={seat} className="hx-builder-seat">
          <label className="hx-choice">
            <input
              type="checkbox"
              checked={chosen.includes(seat)}
              onChange={() => onChoose(toggled(chosen, seat))}
            />
            <Avatar name={seat} kind="seat" small />
            {seat}
          </label>
          {chosen.includes(seat) && (
            <input
              className="hx-input"
              aria-label={`Role of ${seat}`}
              placeholder="A role, if you like"
              value={roles.get(seat) ?? ""}
              onChange={(event) => onRole(seat, event.target.value)}
            />
          )}
        </div>
      ))}
    </fieldset>
  );
}

export function DocumentsField(props: Choosing & { client: CouncilClient; room: string }) {
  const { client, room, chosen, onChoose } = props;
  const { data: library, problem } = useLibrary(client, room);
  // One that has left the library since it was chosen stays, so that it can be unticked.
  const names = new Set([...(library ?? []).map(({ name }) => name), ...chosen]);
  return (
    <fieldset className="hx-choices">
      <legend>
        Documents <span className="hx-note">From the room’s library</span>
      </legend>
      <Problem text={problem} />
      {library && !names.size && <p className="hx-note">The library is empty.</p>}
      <div className="hx-builder-documents">
        {[...names].map((name) => (
          <label key={name} className="hx-choice">
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={() => onChoose(toggled(chosen, name))}
            />
            <bdi>{name}</bdi>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

const LIMITS = [
  { name: "turns", label: "Turns a seat", step: 1 },
  { name: "minutes", label: "Minutes", step: "any" },
  { name: "tokens", label: "Tokens", step: 1 },
] as const;

interface LimitsProps {
  client: CouncilClient;
  /** One that is left out has its default. */
  limits: Partial<Limits>;
  onChange: (limits: Partial<Limits>) => void;
}

export function LimitsField({ client, limits, onChange }: LimitsProps) {
  const defaults = useSettings(client).data?.config.limits;
  return (
    <fieldset className="hx-choices">
      <legend>
        Limits <span className="hx-note">If one runs out, there is no agreement</span>
      </legend>
      <div className="hx-builder-limits">
        {LIMITS.map(({ name, label, step }) => (
          <label key={name} className="hx-field">
            {label}
            <input
              className="hx-input"
              type="number"
              min={0}
              step={step}
              placeholder={defaults?.[`council_${name}`].toLocaleString()}
              onChange={({ target }) =>
                onChange({ ...limits, [name]: target.value ? target.valueAsNumber : undefined })
              }
            />
          </label>
        ))}
      </div>
    </fieldset>
  );
}
