import { Avatar } from "../ui/Avatar";
import type { User } from "./types";

export function UserLabel({ user }: { user: User }) {
  return (
    <span className="user-label">
      <Avatar {...user} small />
      <span className="ellipsis">{user.name}</span>{" "}
      {user.kind === "seat" && <span className="hx-tag">seat</span>}
    </span>
  );
}
