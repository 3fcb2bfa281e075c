import {
  createContext,
  useCallback,
  useContext,
  useEffect,
  useMemo,
  useRef,
  useState,
} from "react";

import { messageOf } from "../ui/useTask";
import { chat } from "./chat";
import { stayConnected, useLive } from "./live";
import type { Channel, Directory } from "./types";

export interface Room extends Directory {
  names: ReadonlySet<string>;
  refresh: () => Promise<void>;
  markRead: (channel: string, at: number) => void;
}

export const RoomContext = createContext<Room | undefined>(undefined);

export function useRoom(): Room {
  return useContext(RoomContext) as Room;
}

/** Who and what is in the room, kept up to date. */
export function useDirectory(): { room?: Room; problem?: string } {
  const [directory, setDirectory] = useState<Directory>();
  const [problem, setProblem] = useState<string>();
  const asked = useRef(0);
  const shown = useRef(0);

  const refresh = useCallback(async () => {
    const number = ++asked.current;
    try {
      const fresh = await chat.directory();
      if (number < shown.current) return;
      shown.current = number;
      setDirectory((old) => advance(fresh, old?.channels ?? []));
    } catch (error) {
      setProblem(messageOf(error));
    }
  }, []);

  const markRead = useCallback((channel: string, at: number) => {
    setDirectory((old) => old && advance(old, [{ id: channel, read_at: at }]));
    chat.markRead(channel, at).catch(() => undefined); // at worst, unread again after a reload
  }, []);

  useEffect(stayConnected, []);
  useLive((event) => {
    if (["ready", "changed", "tree"].includes(event.type)) void refresh();
    if (event.type === "post" && !event.post.deleted) {
      const { channel, created_at } = event.post;
      setDirectory((old) => old && advance(old, [{ id: channel, last_post_at: created_at }]));
    }
  });

  const users = directory?.users;
  const names = useMemo(() => new Set(users?.map((user) => user.name)), [users]);
  const room = useMemo(
    () => directory && { ...directory, names, refresh, markRead },
    [directory, names, refresh, markRead],
  );
  return { room, problem };
}

type Times = Pick<Channel, "id"> & Partial<Pick<Channel, "last_post_at" | "read_at">>;

/** A channel's times only move forward, in whatever order the news of them comes. */
function advance(directory: Directory, news: Times[]): Directory {
  const known = new Map(news.map((times) => [times.id, times]));
  const later = (channel: Channel, times?: Times) =>
    times && {
      ...channel,
      last_post_at: Math.max(channel.last_post_at, times.last_post_at ?? 0),
      read_at: Math.max(channel.read_at, times.read_at ?? 0),
    };
  return { ...directory, channels: directory.channels.map((c) => later(c, known.get(c.id)) ?? c) };
}
