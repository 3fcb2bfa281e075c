import "./layout.css";

import { Menu, WifiOff } from "lucide-react";
import { lazy, Suspense, useEffect, useState } from "react";

import logo from "../logo.svg";
import { councilClient, operatorClient, orderClient } from "../session/api";
import { go, useRoute } from "../session/route";
import { useSignal } from "../session/signal";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { isUnread, titleOf } from "./channels";
import { ChannelView } from "./ChannelView";
import { routeTo } from "./councils";
import { RoomContext, useDirectory, useRoom } from "./directory";
import { offline } from "./live";
import { Sidebar } from "./Sidebar";

const OperatorPage = lazy(() => import("../operator/OperatorPage"));

export function Shell() {
  const { room, problem } = useDirectory();
  const isOffline = useSignal(offline);
  return (
    <>
      {isOffline && (
        <p className="offline" role="status">
          <WifiOff /> Helix cannot be reached. Reconnecting…
        </p>
      )}
      {room ? (
        <RoomContext value={room}>
          <Layout />
        </RoomContext>
      ) : (
        <main className="splash">
          <img src={logo} alt="Loading" width={56} height={56} />
          <Problem text={problem} />
        </main>
      )}
    </>
  );
}

function Layout() {
  const room = useRoom();
  const [section, ...rest] = useRoute();
  const [drawerOpen, setDrawerOpen] = useState(false);

  const operating = section === "operator" && room.me.operator;
  const [id, thread, front] = section === "channel" ? rest : [];
  const active = room.channels.filter((channel) => !channel.archived);
  const home = active.find((channel) => channel.name === "general") ?? active[0];
  const channel = operating ? undefined : id ? room.channels.find((c) => c.id === id) : home;

  const heading = channel ? titleOf(channel, room) : operating ? "Operator" : "Welcome";
  const unread = room.channels.some(isUnread);
  useEffect(() => {
    document.title = `${unread ? "• " : ""}${heading} · Helix`;
  }, [heading, unread]);

  const menu = (
    <IconButton
      icon={Menu}
      label="Show the channels"
      className="menu-button"
      data-unread={unread}
      onClick={() => setDrawerOpen(true)}
    />
  );
  return (
    <div className="layout">
      <Sidebar
        current={channel?.id}
        operating={operating}
        open={drawerOpen}
        onClose={() => setDrawerOpen(false)}
      />
      <main inert={drawerOpen}>
        {channel ? (
          <ChannelView
            key={channel.id}
            channel={channel}
            thread={thread}
            councilInFront={front === "council"}
            showsOrder={front === "order"}
            menu={menu}
          />
        ) : (
          <section className="pane">
            <header className="pane-header">
              {menu}
              <h1>{heading}</h1>
            </header>
            {operating ? (
              <Boundary>
                <Suspense>
                  <OperatorPage
                    client={operatorClient}
                    councils={councilClient}
                    orders={orderClient}
                    threads={{
                      has: (council) => room.channels.some(({ id }) => id === council.channel),
                      open: (council) => go(...routeTo(council)),
                    }}
                    ownChannels={active.map((each) => ({ ...each, chat: "built-in", seats: [] }))}
                    path={rest}
                    onNavigate={(...to) => go("operator", ...to)}
                  />
                </Suspense>
              </Boundary>
            ) : (
              <NoChannel missing={Boolean(id)} />
            )}
          </section>
        )}
      </main>
    </div>
  );
}

function NoChannel({ missing }: { missing: boolean }) {
  const { mattermost } = useRoom();
  return (
    <div className="splash">
      <h2>{missing ? "You are not in this channel" : "No channels here yet"}</h2>
      {mattermost && (
        <p>
          Your team talks to its seats in <a href={mattermost}>Mattermost</a>.
        </p>
      )}
      <p>You can make a channel, or message a seat, from the sidebar.</p>
    </div>
  );
}
