import { Problem } from "../../ui/Problem";
import { SELDOM_MS } from "../../ui/usePolled";
import { Section } from "../parts";
import { Setting } from "../Setting";
import { useReport } from "../useReport";
import type { Choices, Settings } from "./client";
import type { NodeView } from "./view";

const labelled = (names: string[], prefix = "") =>
  Object.fromEntries(names.map((name) => [name, prefix + name]));

export function ProjectSettings(props: NodeView & { settings: Settings }) {
  const { client, node, settings, onChanged } = props;
  const config = useReport(client, "settings", {}, SELDOM_MS);
  const offered = useReport(client, "profile.list", {}, SELDOM_MS);
  if (!config.data || !offered.data) return <Problem text={config.problem ?? offered.problem} />;

  const set = (choices: Partial<Choices>) =>
    client.perform("workspace.set", { name: node.name, ...choices }).then(onChanged);
  const seats = Object.keys(config.data.config.seats);
  const { profiles, mcp_servers } = offered.data;
  // What is chosen but no longer exists stays on show, so that it can be given up.
  const servers = [...new Set([...mcp_servers, ...settings.mcp_servers])];
  const allow = (server: string, on: boolean) =>
    set({
      mcp_servers: servers.filter((each) =>
        each === server ? on : settings.mcp_servers.includes(each),
      ),
    });
  const give = (seat: string, profile: string | number | null) => {
    const others = Object.entries(settings.profiles).filter(([each]) => each !== seat);
    return set({
      profiles: { ...Object.fromEntries(others), ...(profile && { [seat]: String(profile) }) },
    });
  };

  return (
    <>
      <Section title="Seats" hint="A change takes effect on the next turn.">
        <div className="hx-card">
          <Setting
            label="Default seat"
            hint="Answers a message that mentions nobody."
            kind={labelled([settings.default_seat, ...seats], "@")}
            value={settings.default_seat}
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
              onSave={(profile) => give(seat, profile)}
            />
          ))}
        </div>
        {profiles.map(({ name, problem }) => (
          <Problem key={name} text={problem} />
        ))}
      </Section>
      <Section
        title="MCP servers"
        hint={servers.length ? "For every seat in this project." : "None is defined in helix.toml."}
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
