import { ArrowLeft, Plus } from "lucide-react";
import { lazy, Suspense, useState } from "react";

import { Status } from "../order/Status";
import { FormDialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { TextAreaField } from "../ui/TextAreaField";
import { NEVER_MS } from "../ui/usePolled";
import type { PanelProps } from "./panel";
import { Empty, Section, Table } from "./parts";
import { useReport } from "./useReport";

const OrderPanel = lazy(() => import("../order/OrderPanel"));

export function OrdersPanel(props: PanelProps) {
  const { client, orders, path, onNavigate } = props;
  const { data: listed, problem } = useReport(client, "order.list", {});
  const [starting, setStarting] = useState(false);

  const id = Number(path[1]);
  if (id) {
    return (
      <Section
        title={`Order ${id}`}
        aside={
          <button className="hx-button" onClick={() => onNavigate("orders")}>
            <ArrowLeft /> All orders
          </button>
        }
      >
        <Suspense fallback={null}>
          <OrderPanel key={id} client={orders} id={id} steers />
        </Suspense>
      </Section>
    );
  }

  return (
    <Section
      title="Work orders"
      hint="From a request to a reviewed branch. The latest are first."
      aside={
        <button className="hx-button" data-tone="primary" onClick={() => setStarting(true)}>
          <Plus /> New order
        </button>
      }
    >
      <Problem text={problem} />
      {listed?.length === 0 && <Empty>No orders yet.</Empty>}
      {listed && listed.length > 0 && (
        <Table columns={["Order", "State", "Project", "Request", ""]}>
          {listed.toReversed().map((order) => (
            <tr key={order.id}>
              <th scope="row">{order.id}</th>
              <td>
                <Status of={order.state} />
              </td>
              <td>{order.project}</td>
              <td className="hx-cell-text">{order.request}</td>
              <td className="hx-cell-actions">
                <button className="hx-button" onClick={() => onNavigate("orders", `${order.id}`)}>
                  Show
                </button>
              </td>
            </tr>
          ))}
        </Table>
      )}
      {starting && <StartDialog {...props} onClose={() => setStarting(false)} />}
    </Section>
  );
}

function StartDialog({ client, onNavigate, onClose }: PanelProps & { onClose: () => void }) {
  const { data: nodes, problem } = useReport(
    client,
    "workspace.list",
    { archived: false },
    NEVER_MS,
  );
  const [chosen, setChosen] = useState<string>();
  const [request, setRequest] = useState("");
  const places = (nodes ?? [])
    .filter(({ settings }) => settings?.repository)
    .flatMap((node) => node.channels.map((channel) => ({ project: node.name, ...channel })));
  const place = places.find(({ id }) => id === chosen) ?? places[0];
  const start = async () => {
    if (!place) return;
    const { project, id: room } = place;
    const [order] = await client.perform("order.start", { project, room, request });
    onNavigate("orders", String(order?.id));
  };
  return (
    <FormDialog title="New order" verb="Start" disabled={!place} onSubmit={start} onClose={onClose}>
      <label className="hx-field">
        Project and channel
        <select className="hx-input" value={place?.id} onChange={(e) => setChosen(e.target.value)}>
          {places.map(({ id, project, name }) => (
            <option key={id} value={id}>{`${project}: ${name}`}</option>
          ))}
        </select>
      </label>
      <p className="hx-note">
        {nodes && !place
          ? "An order needs a project with a git repository and a channel."
          : "The order takes its seats from that channel, and is as private."}
      </p>
      <TextAreaField label="Request" rows={4} value={request} onChange={setRequest} />
      <Problem text={problem} />
    </FormDialog>
  );
}
