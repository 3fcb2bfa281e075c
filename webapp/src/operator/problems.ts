import type { Status } from "./client";

/** What is wrong, each with its cure. */
export function problemsIn({ database, disk_full, confinement, chat, seats }: Status): string[] {
  const found = [
    database.problem &&
      `The database does not answer: ${database.problem}. Helix keeps trying; \`helix doctor\` says more.`,
    disk_full && "The disk is full, so turns wait. Make room, and they go on.",
    confinement.problem && `Confinement is off, so seats are talk-only: ${confinement.problem}`,
    chat.set_aside &&
      `The chat refused ${chat.set_aside} of the seats’ posts. Each one’s trace has the text and the reason.`,
    ...Object.entries(chat.failing_rooms).map(
      ([room, why]) => `The room \`${room}\` cannot catch up: ${why}`,
    ),
    ...Object.entries(seats).flatMap(([name, seat]) => [
      seat.connection_problem &&
        `\`${name}\` is not connected to the chat: ${seat.connection_problem}`,
      seat.reason && seat.state !== "stopped" && `\`${name}\` is ${seat.state}: ${seat.reason}`,
      ...seat.conversations
        .filter(({ blocked_by }) => blocked_by !== null)
        .map(
          ({ room }) =>
            `\`${name}\` is blocked by a screen in \`${room}\`. Open its terminal, and take the keyboard.`,
        ),
    ]),
  ];
  return found.filter((problem) => typeof problem === "string");
}
