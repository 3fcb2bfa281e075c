"""Rooms, and which seats have a conversation in each."""

from collections.abc import Collection, Sequence

from attrs import frozen

from helix_actors.store.database import Connection
from helix_actors.store.turns import IN_MAILBOX
from protocols.chat import Channel, RoomKind
from protocols.routing import HELIX


@frozen
class Room:
    id: int
    channel: Channel
    mapped_ms: int | None
    history_ms: int | None
    conversations: dict[str, int]
    """By seat, for each seat that is a member."""
    was_attended: bool
    """Whether one of them was a member when the room last looked."""
    attached_ms: int | None
    default_seat: str
    archived_with: str | None
    """The node to restore, if its own is archived."""

    def is_mapped_at(self, time_ms: int) -> bool:
        return any(ms is not None and time_ms > ms for ms in (self.mapped_ms, self.attached_ms))


@frozen
class LooseEnds:
    """Who may have work in a room."""

    seats: Sequence[str]
    has_councils: bool
    has_unsent: bool
    has_backlog: bool


_DEFAULT_SEAT = f"""coalesce((select default_seat from nodes
                              join workspaces on workspaces.id = workspace_id
                              where nodes.id = node_id), '{HELIX}')"""
_ARCHIVED_WITH = """(select taker.name from nodes join nodes taker on taker.id = nodes.archived_with
                     where nodes.id = node_id)"""


async def map_channel(db: Connection, channel: Channel, now_ms: int) -> None:
    await db.execute(
        """insert into rooms (chat_id, kind, name, mapped_ms) values ($1, $2, $3, $4)
           on conflict (chat_id) do update set mapped_ms = coalesce(rooms.mapped_ms, $4)""",
        *(channel.id, channel.kind, channel.name, now_ms),
    )


async def attended(db: Connection) -> dict[str, int]:
    """The channels in which a seat was last seen, with the time of the post last captured there."""
    rows = await db.fetch(
        """select chat_id, coalesce((select created_ms from posts where room_id = rooms.id
                                     order by revision desc limit 1), 0)
           from rooms where id in (select room_id from conversations where is_member)"""
    )
    return dict(map(tuple, rows))


async def channels(db: Connection) -> list[Channel]:
    rows = await db.fetch("select chat_id, kind, name from rooms")
    return [Channel(chat_id, RoomKind(kind), name) for chat_id, kind, name in rows]


async def id_of(db: Connection, channel_id: str) -> int:
    return int(await db.fetchval("select id from rooms where chat_id = $1", channel_id))


async def watermark(db: Connection, channel_id: str) -> int:
    return await db.fetchval("select watermark_ms from rooms where chat_id = $1", channel_id) or 0


async def enter(db: Connection, channel: Channel, members: Collection[str]) -> Room:
    row = await db.fetchrow(
        f"""insert into rooms (chat_id, kind, name) values ($1, $2, $3)
            on conflict (chat_id) do update set kind = $2, name = $3
            returning *, {_DEFAULT_SEAT} as default_seat, {_ARCHIVED_WITH} as archived_with""",
        *(channel.id, channel.kind, channel.name),
    )
    assert row
    await db.execute(
        """insert into conversations (room_id, seat)
           select $1, unnest($2::text[]) except select room_id, seat from conversations
           where room_id = $1 and is_rooms""",
        *(row["id"], list(members)),
    )
    seated = await db.fetch(
        """select seat, id, is_member from conversations
           where room_id = $1 and seat = any($2) and is_rooms order by seat""",
        *(row["id"], list(members)),
    )
    marks = "mapped_ms", "history_ms", "attached_ms", "default_seat", "archived_with"
    return Room(
        id=row["id"],
        channel=channel,
        conversations={each["seat"]: each["id"] for each in seated},
        was_attended=any(each["is_member"] for each in seated),
        **{column: row[column] for column in marks},
    )


async def loose_ends(db: Connection, channel_id: str) -> LooseEnds:
    row = await db.fetchrow(
        f"""with room as (select id from rooms where chat_id = $1)
            select array(select distinct seat from conversations c join room on room.id = room_id
                         join turns on conversation_id = c.id where {IN_MAILBOX}),
                   exists (select from councils join room on room.id = room_id),
                   exists (select from outbox where settled_at is null),
                   exists (select from keeps) or exists (select from chores)""",
        channel_id,
    )
    assert row
    return LooseEnds(*row)


async def default_seats(db: Connection) -> dict[str, str]:
    """By channel, for those in the tree."""
    rows = await db.fetch(f"select chat_id, {_DEFAULT_SEAT} from rooms where node_id is not null")
    return dict(map(tuple, rows))


async def archived_with(db: Connection, room_id: int) -> str | None:
    name: str | None = await db.fetchval(
        f"select {_ARCHIVED_WITH} from rooms where id = $1", room_id
    )
    return name


async def seat(db: Connection, channel_id: str, members: Collection[str], history_ms: int) -> None:
    """Record who is in the room now, and since when what is said there is for them."""
    await db.execute(
        """with room as (
               update rooms set history_ms = $3 where chat_id = $1 and $2::text[] <> '{}'
           )
           update conversations set is_member = (seat = any($2))
           where room_id = (select id from rooms where chat_id = $1)
           and is_member <> (seat = any($2))""",
        *(channel_id, list(members), history_ms),
    )


async def advance(db: Connection, room_id: int, watermark_ms: int) -> None:
    await db.execute(
        "update rooms set watermark_ms = $2 where id = $1 and watermark_ms < $2",
        *(room_id, watermark_ms),
    )
