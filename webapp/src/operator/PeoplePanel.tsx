import { useState } from "react";

import { Avatar } from "../ui/Avatar";
import { Command } from "../ui/Command";
import { FormDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import type { Actions } from "./client";
import type { PanelProps } from "./panel";
import { Section, Table } from "./parts";
import { useReport } from "./useReport";

export function PeoplePanel({ client }: PanelProps) {
  const { data: people, problem, refresh } = useReport(client, "person.list", {});
  const [name, setName] = useState("");
  const [invitation, setInvitation] = useState<ReturnType<Actions["person.invite"]>>();
  const [leaver, setLeaver] = useState<string>();
  const task = useTask();
  const invite = (name: string) =>
    task.run(async () => {
      setInvitation(await client.perform("person.invite", { name }));
      setName("");
      refresh();
    });

  return (
    <Section
      title="People"
      hint="Each person logs in to the built-in room with a link of their own."
    >
      <form
        className="hx-row"
        onSubmit={(event) => {
          event.preventDefault();
          invite(name);
        }}
      >
        <input
          className="hx-input"
          aria-label="Name"
          placeholder="Name"
          autoCapitalize="none"
          required
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <button className="hx-button" data-tone="primary">
          Invite
        </button>
      </form>
      <Problem text={task.problem ?? problem} />
      {invitation && (
        <div className="hx-card hx-invitation" role="status">
          <p>
            Send this link to <strong>{invitation.name}</strong> alone. It works once.
          </p>
          <Command key={invitation.link} text={invitation.link} label="Copy the link" />
        </div>
      )}
      <Table columns={["Name", "Role", ""]}>
        {people?.map(({ name, owner, operator, joined }) => (
          <tr key={name}>
            <th scope="row">
              <span className="hx-row">
                <Avatar name={name} kind="person" small /> {name}
                {!joined && <span className="hx-state">invited</span>}
              </span>
            </th>
            <td>{owner ? "Owner" : operator ? "Operator" : "Member"}</td>
            <td className="hx-cell-actions">
              {!owner && (
                <button className="hx-button" onClick={() => setLeaver(name)}>
                  Remove
                </button>
              )}
              <button className="hx-button" onClick={() => invite(name)}>
                New link
              </button>
            </td>
          </tr>
        ))}
      </Table>
      {leaver && (
        <FormDialog
          title={`Remove ${leaver}?`}
          verb="Remove"
          danger
          onSubmit={async () => {
            await client.perform("person.remove", { name: leaver });
            setInvitation(undefined);
            refresh();
          }}
          onClose={() => setLeaver(undefined)}
        >
          <p>They are logged out everywhere. Their messages stay.</p>
        </FormDialog>
      )}
    </Section>
  );
}
