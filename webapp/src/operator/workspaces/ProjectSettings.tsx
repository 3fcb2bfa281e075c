import { useState } from "react";

import { Problem } from "../../ui/Problem";
import { SELDOM_MS } from "../../ui/usePolled";
import { Section } from "../parts";
import { Setting } from "../Setting";
import { useReport } from "../useReport";
import type { Choices, Settings } from "./client";
import type { NodeView } from "./view";
import { Warnings } from "./Warnings";

const labelled = (names: string[], prefix = "") =>
  Object.fromEntries(names.map((name) => [name, prefix + name]));

export function ProjectSettings(props: NodeView & { settings: Settings }) {
  const { client, node, settings, onChanged } = props;
  const config = useReport(client, "settings", {}, SELDOM_MS);
  const offered = useReport(client, "profile.list", {}, SELDOM_MS);
  const [warnings, setWarnings] = useState<string[]>([]);
  if (!config.data || !offered.data) return <Problem text={config.problem ?? offered.problem} />;

  const set = async (choices: Partial<Choices>) => {
    setWarnings((await client.perform("workspace.set", { name: node.name, ...choices })).warnings);
    onChanged();
  };
  const seats = Object.keys(config.data.config.seats);
  const defaultSeat = settings.default_seat ?? "helix";
  const { profiles, mcp_servers } = offered.data;
  // What is chosen but no longer exists stays on show, so that it can be given up.
  const servers = [...new Set([...mcp_servers, ...settings.mcp_servers])];
  const allow = (server: string, on: boolean) =>
    set({
      mcp_servers: servers.filter((each) =>
        each === server ? on : settings.mcp_servers.includes(each),
      ),
    });

  return (
    <>
      <Section title="Seats" hint="A change takes effect on the next turn.">
        <div className="hx-card">
          <Setting
            label="Default seat"
            hint="Answers a message that mentions nobody."
            kind={labelled([defaultSeat, ...seats], "@")}
            value={defaultSeat}
            onSave={(seat) => set({ default_seat: String(seat) })}
          />
          {seats.map((seat) => (
            <Setting
              key={seat}
              label={`Profile of @${seat}`}
              kind={{
                ...labelled([settings.profiles[seat] ?? "", ...profiles.map(({ name }) => name)]),
                "": "None",
              }}
              value={settings.profiles[seat] ?? null}
              onSave={(profile) => set({ profiles: { [seat]: String(profile ?? "") } })}
            />
          ))}
        </div>
        <Warnings of={warnings} />
        {profiles.map(({ name, problem }) => (
          <Problem key={name} text={problem} />
        ))}
      </Section>
      <Section
        title="MCP servers"
        hint={
          servers.length
            ? "For every seat here, unless its profile names fewer."
            : "None is defined in helix.toml."
        }
      >
        {servers.length > 0 && (
          <div className="hx-card">
            {servers.map((server) => (
              <Setting
                key={server}
                label={server}
                kind={{ "": "Off", on: "On" }}
                value={settings.mcp_servers.includes(server) ? "on" : null}
                onSave={(on) => allow(server, Boolean(on))}
              />
            ))}
          </div>
        )}
      </Section>
    </>
  );
}
