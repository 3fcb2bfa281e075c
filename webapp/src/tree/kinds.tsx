import { Boxes, ClipboardList, Folder } from "lucide-react";

import type { Kind } from "./nodes";

export const KIND_NAMES = { system: "System", project: "Project", order: "Work order" };
const ICONS = { system: Boxes, project: Folder, order: ClipboardList };

export function KindIcon({ kind }: { kind: Kind }) {
  const Icon = ICONS[kind];
  return <Icon role="img" aria-label={KIND_NAMES[kind]} />;
}
