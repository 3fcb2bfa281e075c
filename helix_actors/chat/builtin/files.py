"""The built-in chat's attachments. They are stored in parts, so that none is whole in memory."""

from collections.abc import AsyncIterable, AsyncIterator, Sequence
from typing import Any

from helix_actors.chat.builtin import channels
from helix_actors.chat.builtin.model import (
    FILE_BYTES,
    FILES_IN_A_POST,
    Channel,
    NotFound,
    TooLarge,
    User,
    new_id,
)
from helix_actors.store.database import Connection, Database

_PART = 512 * 1024
_NAME_LENGTH = 255
_GONE = "that file does not exist, or has been deleted"

File = dict[str, Any]


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise TooLarge(f"a file may have {FILE_BYTES // 2**20} MiB at most")


async def upload(
    db: Database, user: User, channel_id: str, name: str, data: AsyncIterable[bytes]
) -> File:
    file_id, name = new_id(), name[-_NAME_LENGTH:] or "file"
    await db.run(_begin, user, channel_id, file_id, name)
    size, number, unsaved = 0, 0, bytearray()
    async for piece in data:
        check_size(size := size + len(piece))
        unsaved += piece
        while len(unsaved) >= _PART:
            await db.run(_add_part, file_id, number, unsaved[:_PART])
            del unsaved[:_PART]
            number += 1
    await db.run(_add_part, file_id, number, unsaved, size)
    return {"id": file_id, "name": name, "size": size}


async def size_of(db: Connection, user: User, file_id: str) -> int:
    """Until a file is posted, only its uploader can see it."""
    row = await db.fetchrow(
        """select channel, size from helix_chat.files
           where id = $1 and size is not null and (post is not null or uploader = $2)""",
        *(file_id, user.name),
    )
    if not (row and (channel := await channels.get(db, row["channel"])) and channel.admits(user)):
        raise NotFound(_GONE)
    return int(row["size"])


async def parts(db: Database, file_id: str, size: int) -> AsyncIterator[bytes]:
    for number in range(size // _PART + 1):
        yield await db.run(_part, file_id, number)


async def unattached(
    db: Connection, user: User, channel: Channel, file_ids: Sequence[str]
) -> list[File]:
    if not file_ids:
        return []
    if len(file_ids) > FILES_IN_A_POST:
        raise TooLarge(f"a post holds {FILES_IN_A_POST} files at most")
    rows = await db.fetch(
        """select id, name, size from helix_chat.files
           where id = any($1) and uploader = $2 and channel = $3 and size is not null
           and post is null order by array_position($1, id)""",
        *(file_ids, user.name, channel.id),
    )
    if len(rows) < len(file_ids):
        raise NotFound("one of the files is no longer there; attach it again")
    return [dict(row) for row in rows]


async def _begin(db: Connection, user: User, channel_id: str, file_id: str, name: str) -> None:
    await channels.writable(db, user, channel_id)
    await db.execute(
        """with abandoned as (
               delete from helix_chat.files
               where post is null and uploaded_at < now() - interval '1 day'
           )
           insert into helix_chat.files (id, channel, uploader, name) values ($1, $2, $3, $4)""",
        *(file_id, channel_id, user.name, name),
    )


async def _add_part(
    db: Connection, file_id: str, number: int, data: bytearray, whole_size: int | None = None
) -> None:
    await db.execute(
        """with part as (insert into helix_chat.file_parts values ($1, $2, $3))
           update helix_chat.files set size = $4 where id = $1 and $4::bigint is not null""",
        *(file_id, number, data, whole_size),
    )


async def _part(db: Connection, file_id: str, number: int) -> bytes:
    data: bytes | None = await db.fetchval(
        "select data from helix_chat.file_parts where file = $1 and number = $2", file_id, number
    )
    if data is None:
        raise NotFound(_GONE)
    return data
