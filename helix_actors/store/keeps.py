"""Each `keep`, from the commit that captures it to the one that answers it."""

from collections.abc import Sequence

from attrs import frozen

from helix_actors.store import documents, outbox, posts
from helix_actors.store.database import Connection
from helix_actors.store.documents import Entry
from helix_actors.store.seating import SEATS
from protocols import library
from protocols.chat import Post


@frozen
class Keep:
    post_id: int
    seat: str
    source: Post | None
    """The `keep` itself, or the nearest earlier post in its thread, whichever has files."""


@frozen
class Carrier:
    """A post whose files might be kept, and the seats in its room."""

    id: int
    post: Post
    seats: Sequence[str]


async def carrier(db: Connection, chat_id: str) -> Carrier | None:
    row = await db.fetchrow(
        f"""select posts.*, rooms.chat_id as channel, {SEATS} as seats
            from posts join rooms on rooms.id = room_id where posts.chat_id = $1 and not deleted""",
        chat_id,
    )
    return Carrier(row["id"], posts.from_row(row, row["channel"]), row["seats"]) if row else None


async def keep_one(db: Connection, post_id: int, seat: str, entry: Entry, person: str) -> None:
    """At a person's click. The room is told, as it is of a `keep`."""
    async with db.transaction():
        if not await _is_deleted(db, entry):
            version, _ = await documents.add(db, post_id, entry)
            await outbox.add_notice(db, post_id, seat, library.kept_for(person, version))


async def channels(db: Connection) -> list[str]:
    """Those in which one is waiting."""
    rows = await db.fetch(
        """select distinct (select rooms.chat_id from posts join rooms on rooms.id = room_id
                            where posts.id = post_id) from keeps"""
    )
    return [chat_id for (chat_id,) in rows]


async def oldest(db: Connection, channel_id: str) -> Keep | None:
    row = await db.fetchrow(
        """select post_id, seat, source.* from keeps
           join posts asked on asked.id = post_id join rooms on rooms.id = asked.room_id
           left join lateral (
               select * from posts where room_id = asked.room_id and root = asked.root
               and (created_ms, id) <= (asked.created_ms, asked.id) and files <> '[]'
               order by created_ms desc, id desc limit 1
           ) as source on not asked.deleted
           where rooms.chat_id = $1 order by post_id limit 1""",
        channel_id,
    )
    if row is None:
        return None
    return Keep(row["post_id"], row["seat"], posts.from_row(row, channel_id) if row["id"] else None)


async def finish(db: Connection, keep: Keep, results: Sequence[Entry | str]) -> None:
    """Add the entries, and tell the room of them and of each refusal, all in one commit."""
    async with db.transaction():
        if not await db.fetchval("delete from keeps where post_id = $1 returning 1", keep.post_id):
            return
        if await db.fetchval("select deleted from posts where id = $1", keep.post_id):
            return
        lines = [each if isinstance(each, str) else await _keep(db, keep, each) for each in results]
        await outbox.add_notice(db, keep.post_id, keep.seat, library.keep_report(lines))
        await outbox.look_first(db, keep.post_id)


async def _keep(db: Connection, keep: Keep, entry: Entry) -> str:
    if await _is_deleted(db, entry):
        return library.not_kept(entry.name, "its post has been deleted")
    version, is_new = await documents.add(db, keep.post_id, entry)
    return library.kept(version, is_new=is_new)


async def _is_deleted(db: Connection, entry: Entry) -> bool:
    """The lock makes a deletion wait, so that it finds the version to withdraw."""
    query = "select deleted from posts where chat_id = $1 for share"
    return bool(await db.fetchval(query, entry.source))
