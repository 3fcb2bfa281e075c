import { hrefOf } from "../session/route";
import { Command } from "../ui/Command";
import { ChannelIcon } from "./ChannelIcon";
import { listenerIn, titleOf } from "./channels";
import { useRoom } from "./directory";
import type { Channel } from "./types";

/** What stands above a channel's first post. */
export function Introduction({ channel, empty }: { channel: Channel; empty: boolean }) {
  const room = useRoom();
  const title = titleOf(channel, room);
  const listener = listenerIn(channel, room);
  const firstSteps =
    empty &&
    room.me.operator &&
    channel.name === "general" &&
    room.users.every((user) => user.kind !== "seat" || user.name === "helix");
  return (
    <div className="introduction">
      <span className="emblem">
        <ChannelIcon channel={channel} />
      </span>
      <h2>{channel.kind === "channel" ? `Welcome to #${title}` : `You and ${title}`}</h2>
      {listener ? (
        <p>
          Just write; <span className="mention">@{listener}</span> answers.
          {channel.kind !== "direct" && " Type @ to ask somebody else."}
        </p>
      ) : (
        <p>
          {channel.kind === "direct"
            ? "Only the two of you are here."
            : "Type @ to ask a seat or a person."}
        </p>
      )}
      {firstSteps && (
        <div className="next-steps">
          <div className="hx-card">
            <h3>Seat another model</h3>
            <p>Claude Code, Codex or Gemini CLI joins with one command.</p>
            <Command text="helix seat add claude" />
          </div>
          <div className="hx-card">
            <h3>Make it yours</h3>
            <p>
              <a href={hrefOf("operator")}>Choose Helix’s brain</a>, or{" "}
              <a href={hrefOf("operator", "people")}>invite your team</a> with a link each.
            </p>
            <Command text="helix person invite NAME" />
          </div>
        </div>
      )}
    </div>
  );
}
