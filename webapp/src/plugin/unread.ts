import type { GlobalState } from "@mattermost/types/store";

type Entities = GlobalState["entities"];

/** With threads collapsed, replies are counted under Threads and not in their channel. */
export function collapsesThreads({ general, preferences }: Entities): boolean {
  const setting: string = general.config.CollapsedThreads ?? "disabled";
  const chosen = preferences.myPreferences["display_settings--collapsed_reply_threads"]?.value;
  if (setting === "disabled" || setting === "always_on") return setting === "always_on";
  return chosen ? chosen === "on" : setting === "default_on";
}

/** As Mattermost's own list has it: a muted channel is unread only for a mention. */
export function unreadIn(
  member: Entities["channels"]["myMembers"][string] | undefined,
  count: Entities["channels"]["messageCounts"][string] | undefined,
  collapsed: boolean,
): { mentions: number; isUnread: boolean } {
  if (!member || !count) return { mentions: 0, isUnread: false };
  const mentions = collapsed ? member.mention_count_root : member.mention_count;
  const posts = collapsed ? count.root - member.msg_count_root : count.total - member.msg_count;
  const muted = member.notify_props.mark_unread === "mention";
  return { mentions, isUnread: mentions > 0 || (posts > 0 && !muted) };
}
