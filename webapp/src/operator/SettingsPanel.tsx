import { RotateCw } from "lucide-react";
import { useState } from "react";

import { Problem } from "../ui/Problem";
import { SELDOM_MS } from "../ui/usePolled";
import { useTask } from "../ui/useTask";
import type { PanelProps } from "./panel";
import { Section, Table } from "./parts";
import { Setting } from "./Setting";
import { useReport } from "./useReport";

const TOOLS = {
  none: "None: talk only",
  ask: "Ask: nothing that needs approval",
  auto: "Auto: runs commands unasked",
};
const UNADDRESSED = {
  "": "The room’s default",
  helix: "@helix",
  thread: "The seat that last answered in the thread",
  nobody: "Nobody",
};
const LIMITS: Record<string, string | undefined> = {
  terminals: "How many may be open at once.",
  idle_minutes: "An idle terminal closes after this.",
  delivery_seconds: "How long a prompt has to arrive.",
  silence_seconds: "A turn this quiet is reported, and goes on.",
  overdue_hours: "A missed mention older than this waits for a retry.",
  drain_seconds: "How long a stopping daemon waits for running turns.",
};

export function SettingsPanel({ client }: PanelProps) {
  const { data: settings, problem, refresh } = useReport(client, "settings", {}, SELDOM_MS);
  const rooms = useReport(client, "room.list", {}, SELDOM_MS).data ?? [];
  const [reloaded, setReloaded] = useState<string[]>();
  const task = useTask();
  if (!settings) return <Problem text={problem} />;

  const { config, file } = settings;
  const channels = rooms.filter(({ kind }) => kind !== "direct" && kind !== "group");
  const roomNames = [
    ...new Set([...channels.map(({ name }) => name), ...Object.keys(config.rooms)]),
  ];
  const saving =
    (...key: string[]) =>
    (value: string | number | null) =>
      client.perform("settings.change", { key, value }).then(refresh);
  const reload = async () => {
    setReloaded(undefined);
    setReloaded((await client.perform("reload", {})).changed);
    refresh();
  };

  return (
    <>
      <Section
        title="Settings"
        hint={
          <>
            Kept in <code>{file}</code>. After editing that by hand, reload it.
          </>
        }
        aside={
          <button className="hx-button" onClick={() => task.run(reload)}>
            <RotateCw /> Reload
          </button>
        }
      >
        <Problem text={task.problem ?? problem} />
        {reloaded && (
          <p role="status">Reloaded. Seats that changed: {reloaded.join(", ") || "none"}.</p>
        )}
      </Section>
      {Object.entries(config.seats).map(([name, seat]) => (
        <Section key={name} title={`@${name}`}>
          <div className="hx-card">
            <Setting
              label="Model"
              kind="line"
              value={seat.model}
              onSave={saving("seats", name, "model")}
            />
            <Setting
              label="Tools"
              hint="Auto trusts everyone in its rooms with its account and the host’s network."
              kind={TOOLS}
              value={seat.tools}
              onSave={saving("seats", name, "tools")}
            />
            <Setting
              label="Role"
              hint="A few sentences that open each prompt."
              kind="text"
              value={seat.role}
              onSave={saving("seats", name, "role")}
            />
          </div>
        </Section>
      ))}
      {roomNames.length > 0 && (
        <Section title="Rooms" hint="Who answers a message that mentions nobody.">
          <div className="hx-card">
            {roomNames.map((name) => (
              <Setting
                key={name}
                label={`#${name}`}
                kind={UNADDRESSED}
                value={config.rooms[name]?.unaddressed ?? null}
                onSave={saving("rooms", name, "unaddressed")}
              />
            ))}
          </div>
        </Section>
      )}
      <Section title="Limits">
        <div className="hx-card">
          {Object.entries(config.limits).map(([name, value]) => (
            <Setting
              key={name}
              label={name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ")}
              hint={LIMITS[name]}
              kind="number"
              value={value}
              onSave={saving("limits", name)}
            />
          ))}
        </div>
      </Section>
      <Section
        title="Accounts"
        hint="These name programs and keys, so they are changed only in the file."
      >
        <Table columns={["Account", "Provider", "Model", "Address"]}>
          {Object.entries(config.accounts).map(([name, { provider, model, base_url }]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{provider}</td>
              <td>{model ?? "default"}</td>
              <td>{base_url ?? (provider === "local" ? "this machine’s CPU" : "the vendor’s")}</td>
            </tr>
          ))}
        </Table>
      </Section>
    </>
  );
}
