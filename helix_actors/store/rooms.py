"""Rooms, and which seats have a conversation in each."""

from collections.abc import Collection

from attrs import frozen

from helix_actors.store.database import Connection
from protocols.chat import Channel


@frozen
class Room:
    id: int
    channel: Channel
    mapped_ms: int | None
    history_ms: int | None
    watermark_ms: int
    conversations: dict[str, int]
    """By seat, for each seat that is a member."""


async def map_channel(db: Connection, channel: Channel, now_ms: int) -> None:
    await db.execute(
        """insert into rooms (chat_id, kind, name, mapped_ms) values ($1, $2, $3, $4)
           on conflict (chat_id) do update set mapped_ms = coalesce(rooms.mapped_ms, $4)""",
        *(channel.id, channel.kind, channel.name, now_ms),
    )


async def enter(db: Connection, channel: Channel, members: Collection[str]) -> Room:
    row = await db.fetchrow(
        """insert into rooms (chat_id, kind, name) values ($1, $2, $3)
           on conflict (chat_id) do update set kind = $2, name = $3 returning *""",
        *(channel.id, channel.kind, channel.name),
    )
    assert row
    await db.execute(
        """insert into conversations (room_id, seat)
           select $1, unnest($2::text[]) except select room_id, seat from conversations
           where room_id = $1""",
        *(row["id"], list(members)),
    )
    seated = await db.fetch(
        "select seat, id from conversations where room_id = $1 and seat = any($2) order by seat",
        *(row["id"], list(members)),
    )
    marks = row["mapped_ms"], row["history_ms"], row["watermark_ms"]
    return Room(row["id"], channel, *marks, {each["seat"]: each["id"] for each in seated})


async def advance(db: Connection, room_id: int, history_ms: int, watermark_ms: int) -> None:
    await db.execute(
        "update rooms set history_ms = $2, watermark_ms = greatest(watermark_ms, $3) where id = $1",
        *(room_id, history_ms, watermark_ms),
    )
