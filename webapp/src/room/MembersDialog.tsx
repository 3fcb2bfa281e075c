import { Archive, ArchiveRestore } from "lucide-react";

import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import { isIn, isOpenTo } from "./channels";
import { chat } from "./chat";
import { useRoom } from "./directory";
import type { Channel } from "./types";
import { UserLabel } from "./UserLabel";

export function MembersDialog({ channel, onClose }: { channel: Channel; onClose: () => void }) {
  const { users, me, refresh } = useRoom();
  const task = useTask();
  const named = channel.kind === "channel";
  const changeable = named && !channel.archived;
  return (
    <Dialog title="Members" onClose={onClose}>
      <ul className="members">
        {users
          .filter((user) => changeable || isIn(channel, user))
          .map((user) => {
            const member = isIn(channel, user);
            const verb = member ? "Remove" : "Add";
            return (
              <li key={user.name} data-member={member}>
                <UserLabel user={user} />
                {isOpenTo(channel, user) && (
                  <span className="hx-muted">in every public channel</span>
                )}
                {changeable && !isOpenTo(channel, user) && (
                  <button
                    className="hx-button"
                    aria-label={`${verb} ${user.name}`}
                    onClick={() =>
                      task.run(() => chat.setMember(channel.id, user.name, !member).then(refresh))
                    }
                  >
                    {verb}
                  </button>
                )}
              </li>
            );
          })}
      </ul>
      <Problem text={task.problem} />
      {me.operator && named && (
        <div className="hx-buttons">
          <button
            className="hx-button"
            onClick={() =>
              task.run(() =>
                chat.setArchived(channel.id, !channel.archived).then(refresh).then(onClose),
              )
            }
          >
            {channel.archived ? <ArchiveRestore /> : <Archive />}
            {channel.archived ? "Restore the channel" : "Archive the channel"}
          </button>
        </div>
      )}
    </Dialog>
  );
}
