"""Which seats are in a room."""

from collections.abc import Collection

from helix_actors.store.database import Connection

SEATS = """array(select seat from conversations
    where room_id = rooms.id and is_member and is_rooms order by seat)"""
"""Those of the query's `rooms` row."""


async def seats_in(db: Connection, room_id: int) -> list[str]:
    return await db.fetchval(f"select {SEATS} from rooms where id = $1", room_id) or []


async def counts(db: Connection, channel_ids: Collection[str]) -> dict[str, int]:
    """How many each has, for those of the channels that have any."""
    query = f"select chat_id, cardinality({SEATS}) from rooms where chat_id = any($1) order by id"
    return {chat_id: count for chat_id, count in await db.fetch(query, list(channel_ids)) if count}
