"""Posts that Helix owes the chat. A lane, one seat in one channel, is sent in order."""

from collections.abc import Sequence

from attrs import frozen

from helix_actors.store.database import Connection
from protocols.library import Version
from protocols.notices import Notice


@frozen
class Lane:
    channel: str
    seat: str


@frozen
class Parcel:
    key: str
    thread: str | None
    text: str
    sends: int
    """Counting the one that is about to be made."""
    after_ms: int
    rerouted: bool
    was_set_aside: bool
    file_name: str | None


@frozen
class Asker:
    post_id: int
    author_id: str
    room: str


_PARCEL = "key, thread, text, sends, after_ms, rerouted, refusal is not null, file_name"

ADD_OWED = f"""
    insert into outbox (key, post_id, turn_id, seat, channel, thread, text, after_ms, sends)
    select concat_ws(':', posts.chat_id, seat, topic, part.number), post_id, turn_id, seat,
           rooms.chat_id, case when turn_id is null then posts.root else posts.thread end,
           part.text, watermark_ms,
           (turn_id is not null and part.number = 1 and not exists (
               select from outbox where channel = rooms.chat_id and seat = owed.seat
               and settled_at is null))::integer
    from owed join posts on posts.id = post_id join rooms on rooms.id = posts.room_id,
         unnest(parts) with ordinality as part (text, number)
    order by part.number
    on conflict (key) do nothing
    returning {_PARCEL}
"""
"""Follows a `with` that names `owed (post_id, turn_id, seat, topic, parts)`.

An answer, which has a turn, stands beside its message: at the top level or in the same thread. A
notice goes in its message's thread, which shows what it is about. An answer that heads its lane
is born claimed, which spares it a commit.
"""


async def add_notice(db: Connection, post_id: int, seat: str, notice: Notice) -> None:
    if notice.file:
        await add_file(db, post_id, seat, notice)
    else:
        await add_parts(db, post_id, seat, notice.topic, [notice.text])


async def add_file(
    db: Connection,
    post_id: int,
    seat: str,
    notice: Notice,
    version: Version | None = None,
    *,
    in_thread: bool = False,
) -> None:
    """A notice with its own file, or with a version, which stands where the answer will."""
    async with db.transaction():
        added = await add_parts(db, post_id, seat, notice.topic, [notice.text])
        await db.execute(
            """update outbox set file_name = $2, file_data = $3, version_id = $4,
                   thread = case when $4::bigint is null or $5 then outbox.thread
                            else posts.thread end
               from posts where key = any($1) and posts.id = post_id""",
            added,
            *((version.name, None, version.id) if version else (*(notice.file or ()), None)),
            in_thread,
        )


async def announce(db: Connection, post_id: int, seat: str, channel: str, notice: Notice) -> None:
    """A notice at the top of any channel, within a transaction. The post only gives it a key."""
    await add_notice(db, post_id, seat, notice)
    await db.execute(
        """update outbox set channel = $3, thread = null, after_ms = 0
           where post_id = $1 and split_part(key, ':', 3) = $2 and settled_at is null""",
        *(post_id, notice.topic, channel),
    )


async def look_first(db: Connection, post_id: int) -> None:
    """What is owed for this post may be in the chat already, if the database is the older."""
    await db.execute(
        """update outbox set sends = greatest(sends, 1), after_ms = least(after_ms, created_ms)
           from posts where posts.id = post_id and post_id = $1 and settled_at is null""",
        post_id,
    )


async def file_of(db: Connection, key: str) -> bytes | int:
    """Its bytes, or the id of its version."""
    row = await db.fetchrow("select file_data, version_id from outbox where key = $1", key)
    assert row
    return row["version_id"] or row["file_data"] or b""


async def add_notice_for(db: Connection, turn_id: int, notice: Notice) -> None:
    row = await db.fetchrow(
        """select post_id, seat from turns join conversations c on c.id = conversation_id
           where turns.id = $1""",
        turn_id,
    )
    assert row
    await add_notice(db, row["post_id"], row["seat"], notice)


async def add_parts(
    db: Connection, post_id: int, seat: str, topic: str, parts: Sequence[str]
) -> list[str]:
    """Return the keys that are new."""
    rows = await db.fetch(
        f"""with owed (post_id, turn_id, seat, topic, parts) as (
                values ($1::bigint, null::bigint, $2::text, $3::text, $4::text[])
            ) {ADD_OWED}""",
        *(post_id, seat, topic, parts),
    )
    return [row["key"] for row in rows]


async def lanes(db: Connection) -> list[Lane]:
    """Those with something to send."""
    rows = await db.fetch("select distinct channel, seat from outbox where settled_at is null")
    return [Lane(*row) for row in rows]


async def claim(db: Connection, lane: Lane) -> Parcel | None:
    """The lane's next post, marked as possibly sent."""
    row = await db.fetchrow(
        f"""update outbox set sends = sends + 1
            where id = (select min(id) from outbox
                        where channel = $1 and seat = $2 and settled_at is null)
            returning {_PARCEL}""",
        *(lane.channel, lane.seat),
    )
    return Parcel(*row) if row else None


async def record_posted(
    db: Connection, lane: Lane, key: str, chat_id: str
) -> tuple[str | None, bool]:
    """Return the post that stands for this key, and whether the lane holds more."""
    row = await db.fetchrow(
        """with part as (
               update outbox
               set chat_id = $2, refusal = null, file_data = null, settled_at = clock_timestamp()
               where key = $1 and chat_id is null returning id, post_id, turn_id, version_id
           ), version as (
               update versions set source = $2 from part where versions.id = version_id
           ), turn as (
               update turns set state = 'posted', changed_at = clock_timestamp() from part
               where turns.id = part.turn_id and state = 'answered' and not exists (
                   select from outbox other where other.post_id = part.post_id
                   and other.turn_id = part.turn_id and other.id <> part.id
                   and other.chat_id is null)
           )
           select coalesce((select $2 from part), (select chat_id from outbox where key = $1)),
                  exists (select from outbox where channel = $3 and seat = $4
                          and settled_at is null and key <> $1),
                  -- No wait for the disk: were this lost, the post would be looked up and found.
                  set_config('synchronous_commit', 'off', true)""",
        *(key, chat_id, lane.channel, lane.seat),
    )
    assert row
    return row[0], row[1]


async def leave_thread(db: Connection, key: str) -> None:
    await db.execute("update outbox set thread = null where key = $1", key)


async def owed_to(db: Connection, key: str) -> Asker:
    row = await db.fetchrow(
        """select post_id, posts.author_id, rooms.name from outbox
           join posts on posts.id = outbox.post_id join rooms on rooms.id = posts.room_id
           where key = $1""",
        key,
    )
    assert row
    return Asker(*row)


async def reroute(db: Connection, key: str, channel: str, preface: str) -> None:
    """Move what the seat still owes for one message to another channel, after a preface.

    Each is looked for there first, since the database may be older than the chat.
    """
    await db.execute(
        """with moved as (
               delete from outbox where settled_at is null and not rerouted
               and (post_id, seat) = (select post_id, seat from outbox where key = $1) returning *
           )
           insert into outbox (key, post_id, turn_id, seat, text, channel, rerouted, after_ms,
                               sends, file_name, file_data, version_id)
           select key, parts.post_id, parts.turn_id, parts.seat, parts.text, $2, true, 0, 1,
                  file_name, file_data, version_id from (
               select 0 as id, key || ':preface' as key, post_id, null as turn_id, seat, $3 as text
               from moved where key = $1
               union all select id, key, post_id, turn_id, seat, text from moved
           ) as parts left join moved using (key) order by parts.id""",
        *(key, channel, preface),
    )


async def set_aside(db: Connection, key: str, refusal: str) -> bool:
    """Say whether it was: a send that seemed to fail may have landed, and been sighted."""
    query = """update outbox set refusal = $2, settled_at = clock_timestamp()
               where key = $1 and chat_id is null returning true"""
    return bool(await db.fetchval(query, key, refusal))


async def revive(db: Connection) -> None:
    """Give what was set aside in the last week one more try."""
    await db.execute(
        """update outbox set settled_at = null
           where refusal is not null and queued_at > now() - interval '7 days'"""
    )


async def last_answered(db: Connection, room_id: int, root: str) -> str | None:
    """The seat whose answer last stood in this thread, or began it."""
    seat: str | None = await db.fetchval(
        """select seat from (
               select outbox.id, seat from posts join outbox on outbox.post_id = posts.id
               where room_id = $1 and root = $2 and outbox.thread = $2 and turn_id is not null
               union all select id, seat from outbox where chat_id = $2 and turn_id is not null
           ) as answers order by id desc limit 1""",
        *(room_id, root),
    )
    return seat
