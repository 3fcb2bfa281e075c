import { Gauge, LogOut, Plus, SunMoon } from "lucide-react";
import { useEffect, useRef, useState } from "react";

import logo from "../logo.svg";
import { logOut } from "../session/login";
import { hrefOf } from "../session/route";
import { toggleTheme } from "../session/theme";
import { Avatar } from "../ui/Avatar";
import { FormDialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { ChannelIcon } from "./ChannelIcon";
import { activeTree, isUnread, titleOf } from "./channels";
import { useRoom } from "./directory";
import { NewChannelDialog, NewMessageDialog } from "./NewDialogs";
import { SidebarTree } from "./SidebarTree";
import type { Channel } from "./types";

interface Props {
  current?: string;
  operating: boolean;
  /** On a phone, the sidebar is a drawer. */
  open: boolean;
  onClose: () => void;
}

export function Sidebar({ current, operating, open, onClose }: Props) {
  const room = useRoom();
  const [dialog, setDialog] = useState<"channel" | "message" | "logout">();
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    if (open) nav.current?.focus();
  }, [open]);

  const closeDialog = () => {
    setDialog(undefined);
    onClose();
  };
  const nodes = activeTree(room);
  const inTree = new Set(nodes.flatMap((node) => node.channels.map(({ id }) => id)));
  const links = (wanted: (channel: Channel) => boolean) =>
    room.channels
      .filter((channel) => !inTree.has(channel.id) && wanted(channel))
      .sort((a, b) => titleOf(a, room).localeCompare(titleOf(b, room)))
      .map((channel) => (
        <a
          key={channel.id}
          href={hrefOf("channel", channel.id)}
          aria-current={channel.id === current && "page"}
          onClick={onClose}
        >
          <ChannelIcon channel={channel} />
          <span className="ellipsis">{titleOf(channel, room)}</span>
          {isUnread(channel) && channel.id !== current && (
            <span className="unread" role="img" aria-label="unread" />
          )}
        </a>
      ));
  const archived = links((channel) => channel.archived);

  return (
    <>
      {open && <div className="scrim" onClick={onClose} />}
      <nav
        ref={nav}
        className="sidebar"
        aria-label="Channels"
        tabIndex={-1}
        data-open={open}
        onKeyDown={(event) => {
          if (event.key === "Escape") onClose();
        }}
      >
        <header>
          <img src={logo} alt="" width={26} height={26} /> Helix
        </header>
        <div className="sidebar-lists">
          {nodes.length > 0 && (
            <>
              <div className="sidebar-heading">
                <h2>Workspaces</h2>
              </div>
              <SidebarTree nodes={nodes} current={current} onOpened={onClose} />
            </>
          )}
          <div className="sidebar-heading">
            <h2>Channels</h2>
            <IconButton icon={Plus} label="New channel" onClick={() => setDialog("channel")} />
          </div>
          {links((channel) => channel.kind === "channel" && !channel.archived)}
          <div className="sidebar-heading">
            <h2>Direct messages</h2>
            <IconButton
              icon={Plus}
              label="New direct message"
              onClick={() => setDialog("message")}
            />
          </div>
          {links((channel) => channel.kind !== "channel" && !channel.archived)}
          {archived.length > 0 && (
            <details>
              <summary>Archived</summary>
              {archived}
            </details>
          )}
        </div>
        {room.me.operator && (
          <a href={hrefOf("operator")} aria-current={operating && "page"} onClick={onClose}>
            <Gauge /> Operator
          </a>
        )}
        <footer>
          <Avatar name={room.me.name} kind="person" small />
          <span className="ellipsis">{room.me.name}</span>
          <IconButton icon={SunMoon} label="Switch between light and dark" onClick={toggleTheme} />
          <IconButton icon={LogOut} label="Log out" onClick={() => setDialog("logout")} />
        </footer>
      </nav>
      {dialog === "channel" && <NewChannelDialog onClose={closeDialog} />}
      {dialog === "message" && <NewMessageDialog onClose={closeDialog} />}
      {dialog === "logout" && (
        <FormDialog title="Log out?" verb="Log out" onSubmit={logOut} onClose={closeDialog}>
          <p>You will need a new link to come back.</p>
        </FormDialog>
      )}
    </>
  );
}
