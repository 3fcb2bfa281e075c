import type { OrderClient } from "../order/client";
import { path, request } from "./api";
import { councilClient } from "./councilClient";

export const orderClient: OrderClient = {
  show: (order) => request("GET", path`orders/${order}`),
  diff: (order) => request("GET", path`orders/${order}/diff`),
  perform: (action, args) => request("POST", path`actions/${action}`, args),
  Markdown: councilClient.Markdown,
};
