"""Each room's documents. A version is never changed, and its number is never used again."""

from collections.abc import Collection, Sequence
from itertools import count
from pathlib import PurePath

from attrs import frozen

from helix_actors.store import contents, outbox
from helix_actors.store.contents import Content
from helix_actors.store.database import Connection, Row
from protocols import library
from protocols.chat import Channel, RoomKind
from protocols.library import Version


@frozen(kw_only=True)
class Entry:
    name: str
    content: Content
    author: str
    turn_id: int | None = None
    source: str | None = None
    file: str | None = None


_VERSIONS = """
    select versions.id, rooms.chat_id, kind, rooms.name as room, documents.name, number,
           versions.hash, versions.size, is_text is true as is_text, content is null as withdrawn,
           author, turn_id, created_at, posts.thread, file,
           case when moved is not true and content is not null then source end as source
    from documents join rooms on rooms.id = room_id join versions on document_id = documents.id
    left join contents on contents.hash = content
    left join posts on posts.chat_id = source and posts.room_id = rooms.id
"""


async def in_rooms(
    db: Connection, channel_ids: Collection[str], name: str | None = None
) -> list[Version]:
    """Withdrawn ones too. By document, and then the newest first."""
    rows = await db.fetch(
        f"""{_VERSIONS} where rooms.chat_id = any($1) and ($2::text is null or documents.name = $2)
            order by room, rooms.id, documents.name, number desc""",
        *(channel_ids, name),
    )
    return list(map(_from_row, rows))


async def carried_by(db: Connection, chat_id: str) -> list[Version]:
    rows = await db.fetch(f"{_VERSIONS} where source = $1 and content is not null", chat_id)
    return list(map(_from_row, rows))


async def get(db: Connection, version_id: int) -> Version:
    row = await db.fetchrow(f"{_VERSIONS} where versions.id = $1", version_id)
    assert row
    return _from_row(row)


async def add(db: Connection, post_id: int, entry: Entry) -> tuple[Version, bool]:
    """To the room of this post, within a transaction. Say whether the version is new.

    The same content from the same turn, or from the same post, is the same version.
    """
    document_id = await db.fetchval(  # which also locks it, until the number is committed
        """insert into documents (room_id, name) select room_id, $2 from posts where id = $1
           on conflict (room_id, name) do update set name = $2 returning id""",
        *(post_id, entry.name),
    )
    content = entry.content
    row = await db.fetchrow(
        """with same as (
               select id from versions where document_id = $1 and content = $2
               and (turn_id = $5 or source = $6)
           ), new as (
               insert into versions
                   (document_id, number, hash, content, size, author, turn_id, source, file)
               select $1, coalesce(max(number), 0) + 1, $2, $2, $3, $4, $5, $6, $7 from versions
               where document_id = $1 having not exists (select from same) returning id
           ), arrived as (update contents set awaited_until = null where hash = $2)
           select id, true from new union all select id, false from same""",
        *(document_id, content.hash, content.size, entry.author, entry.turn_id, entry.source),
        entry.file,
    )
    assert row
    return await get(db, row[0]), row[1]


async def publish(db: Connection, entry: Entry) -> tuple[Version, bool]:
    """A new version is committed together with the post that will carry it."""
    async with db.transaction():
        post_id = await db.fetchval("select post_id from turns where id = $1", entry.turn_id)
        version, is_new = await add(db, post_id, entry)
        if is_new:
            await outbox.add_file(db, post_id, entry.author, library.published(version), version)
    return version, is_new


async def withdraw(db: Connection, version_ids: Sequence[int]) -> None:
    """Erase their bytes, unless another version has the same."""
    if version_ids:
        await db.execute("update versions set content = null where id = any($1)", version_ids)
        await contents.collect(db)


async def withdraw_deleted(db: Connection, chat_ids: Sequence[str] | None = None) -> None:
    """A file goes with the post that carried it: one of these, or any that has been deleted."""
    if chat_ids is None:
        rows = await db.fetch(
            """select id from versions where content is not null
               and exists (select from posts where chat_id = source and deleted)"""
        )
    else:
        rows = await db.fetch("select id from versions where source = any($1)", chat_ids)
    await withdraw(db, [version_id for (version_id,) in rows])


async def move(db: Connection, old_room: int, new_room: int) -> None:
    """Two documents of one name stay two, for no version may be renumbered."""
    rows = await db.fetch("select * from documents where room_id in ($1, $2)", old_room, new_room)
    taken = {row["name"] for row in rows}
    there = {row["name"] for row in rows if row["room_id"] == new_room}
    for row in (row for row in rows if row["room_id"] == old_room):
        name, path = row["name"], PurePath(row["name"])
        if name in there:
            others = (library.document_name(f"{path.stem} ({n}){path.suffix}") for n in count(2))
            taken.add(name := next(other for other in others if other not in taken))
        await db.execute(
            "update documents set room_id = $2, name = $3 where id = $1", row["id"], new_room, name
        )


def content_of(version: Version) -> Content:
    return Content(version.hash, version.size, version.is_text)


def _from_row(row: Row) -> Version:
    fields = dict(row)
    channel = Channel(fields.pop("chat_id"), RoomKind(fields.pop("kind")), fields.pop("room"))
    return Version(channel=channel, **fields)
