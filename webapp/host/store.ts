import type { Channel, ChannelMembership } from "@mattermost/types/channels";
import { CollapsedThreads } from "@mattermost/types/config";
import type { Post, PostList } from "@mattermost/types/posts";
import type { GlobalState } from "@mattermost/types/store";
import type { Team } from "@mattermost/types/teams";

import type { Store } from "../src/plugin/mattermost";
import { Signal } from "../src/session/signal";
import { BASE, options, TEAM } from "./page";
import { api, logIn } from "./server";

type Entities = GlobalState["entities"];
type Part<Name extends keyof Entities, Keys extends keyof Entities[Name]> = Record<
  Name,
  Pick<Entities[Name], Keys>
>;
/** The parts of Mattermost's state that are kept here. */
type State = Part<"general", "config"> &
  Part<"preferences", "myPreferences"> &
  Part<"teams", "currentTeamId" | "teams"> &
  Part<"posts", "posts"> &
  Part<"channels", "currentChannelId" | "channels" | "myMembers" | "messageCounts">;

const READ = { msg_count: 0, msg_count_root: 0, mention_count: 0, mention_count_root: 0 };

export const me = await logIn();
const team = await api<Team>("GET", `/teams/name/${TEAM}`);
const mine = await api<Channel[]>("GET", `/users/${me.id}/channels`);
const byChannel = <T>(make: (channel: Channel) => T) =>
  Object.fromEntries(mine.map((channel) => [channel.id, make(channel)]));

export const state = new Signal<State>({
  general: {
    config: {
      CollapsedThreads: options.has("flatThreads")
        ? CollapsedThreads.DEFAULT_OFF
        : CollapsedThreads.ALWAYS_ON,
    },
  },
  preferences: { myPreferences: {} },
  teams: { currentTeamId: team.id, teams: { [team.id]: team } },
  posts: { posts: {} },
  channels: {
    currentChannelId: "",
    channels: byChannel((channel) => channel),
    myMembers: byChannel(() => ({ ...READ, notify_props: {} }) as ChannelMembership),
    messageCounts: byChannel(() => ({ total: 0, root: 0 })),
  },
});

export const panelIsOpen = new Signal(false);

export const store: Store = {
  getState: () => ({ entities: state.get() }) as GlobalState,
  subscribe: state.subscribe,
  dispatch: (thunk) => (thunk as () => void)(),
};

function changeChannels(change: Partial<State["channels"]>) {
  state.set({ ...state.get(), channels: { ...state.get().channels, ...change } });
}

export function receive(posts: Record<string, Post>) {
  state.set({ ...state.get(), posts: { posts: { ...state.get().posts.posts, ...posts } } });
}

export function count({ channel_id: id, root_id, message }: Post) {
  const { messageCounts, myMembers, currentChannelId } = state.get().channels;
  const [counted, member] = [messageCounts[id], myMembers[id]];
  if (!counted || !member || id === currentChannelId) return;
  const [root, mention] = [Number(!root_id), Number(message.includes(`@${me.username}`))];
  const mention_count = member.mention_count + mention;
  const mention_count_root = member.mention_count_root + mention * root;
  changeChannels({
    messageCounts: {
      ...messageCounts,
      [id]: { total: counted.total + 1, root: counted.root + root },
    },
    myMembers: { ...myMembers, [id]: { ...member, mention_count, mention_count_root } },
  });
}

/** To `/TEAM/channels/NAME` or `/TEAM/pl/POST`. */
export async function navigate(path: string) {
  const [, inTeam, kind, name = ""] = path.split("/");
  const linked = kind === "pl" ? await api<Post>("GET", `/posts/${name}`) : null;
  const id = linked?.channel_id ?? mine.find((channel) => channel.name === name)?.id ?? "";
  const { messageCounts, myMembers } = state.get().channels;
  const [counted, member] = [messageCounts[id], myMembers[id]];
  if (inTeam !== TEAM || !counted || !member) throw new Error(`there is nothing at ${path}`);
  history.pushState(null, "", BASE + path + location.search);
  const read = { ...member, ...READ, msg_count: counted.total, msg_count_root: counted.root };
  changeChannels({ currentChannelId: id, myMembers: { ...myMembers, [id]: read } });
  receive((await api<PostList>("GET", `/channels/${id}/posts`)).posts);
}
