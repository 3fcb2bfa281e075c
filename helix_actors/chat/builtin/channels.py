"""The built-in chat's channels: finding them, and who may see each."""

from attrs import evolve

from helix_actors.chat.builtin.model import Channel, Forbidden, NotFound, User
from helix_actors.store.database import Connection, Row
from protocols.chat import RoomKind


def from_row(row: Row) -> Channel:
    return Channel(row[0], RoomKind(row[1]), *row[2:8])


async def get(db: Connection, channel_id: str) -> Channel | None:
    row = await db.fetchrow("select * from helix_chat.channels where id = $1", channel_id)
    return from_row(row) if row else None


async def named(db: Connection, kind: RoomKind, name: str) -> Channel | None:
    row = await db.fetchrow(
        "select * from helix_chat.channels where kind = $1 and name = $2", kind, name
    )
    return from_row(row) if row else None


async def readable(db: Connection, user: User, channel_id: str) -> Channel:
    channel = await get(db, channel_id)
    if not (channel and channel.admits(user)):
        raise NotFound("there is no such channel, or you are not in it")
    return channel


async def writable(db: Connection, user: User, channel_id: str) -> Channel:
    if (channel := await readable(db, user, channel_id)).archived:
        raise Forbidden("this channel is archived; an operator can restore it")
    return channel


async def seen_by(db: Connection, user: User) -> list[tuple[Channel, int]]:
    """Each channel that admits the user, and the time up to which they have read it."""
    rows = await db.fetch(
        """select channels.*, coalesce(read_at, 0) as read_at from helix_chat.channels
           left join helix_chat.reads on reads.name = $1 and channel = id
           where not private or $1 = any(members) order by channels.name""",
        user.name,
    )
    return [(channel, row["read_at"]) for row in rows if (channel := from_row(row)).admits(user)]


async def public_with(db: Connection, name: str) -> list[str]:
    rows = await db.fetch(
        """select id from helix_chat.channels
           where not private and not archived and $1 = any(members)""",
        name,
    )
    return [row["id"] for row in rows]


async def mark_read(db: Connection, user: User, channel_id: str, at: int) -> None:
    channel = await readable(db, user, channel_id)
    await db.execute(
        """insert into helix_chat.reads as reads values ($1, $2, $3) on conflict (name, channel)
           do update set read_at = greatest(reads.read_at, $3)""",
        *(channel.id, user.name, min(at, channel.clock)),
    )


async def tick(db: Connection, channel: Channel, *, posting: bool = False) -> Channel:
    """The channel at the time of its next change."""
    clock = await db.fetchval(
        """update helix_chat.channels set clock = next,
               last_post_at = case when $3 then next else last_post_at end
           from greatest($2, (extract(epoch from clock_timestamp()) * 1000)::bigint) as next
           where id = $1 returning clock""",
        *(channel.id, channel.clock + 1, posting),
    )
    return evolve(channel, clock=clock, last_post_at=clock if posting else channel.last_post_at)
