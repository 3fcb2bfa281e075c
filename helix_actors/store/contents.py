"""The library's bytes. Each content is held once, under its hash, and in parts."""

import re
from collections.abc import AsyncIterator
from typing import BinaryIO

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.store.database import Connection, Database

PAGE = 8192
"""Bytes of a text that are read, or found, at a time. The schema knows this number too."""
PART = 64 * PAGE

_CHARACTER_TAIL = re.compile(rb"[\x80-\xbf]{0,3}")


class Withdrawn(HelixError):
    def __init__(self) -> None:
        super().__init__("that version has been removed from the library")


@frozen
class Content:
    hash: str
    size: int
    is_text: bool

    @property
    def pages(self) -> int:
        return max(-(-self.size // PAGE), 1)


async def save(db: Database, content: Content, file: BinaryIO) -> None:
    """A part at a time, so that no session is held for long. To do it twice does no harm."""
    if await db.run(_begin, content):
        return
    file.seek(0)
    for number, data in enumerate(iter(lambda: file.read(PART), b"")):
        await db.run(_add_part, content.hash, number, data)
    await db.run(_finish, content.hash)


async def parts(db: Database, content: Content) -> AsyncIterator[bytes]:
    for start in range(0, content.size, PART):
        yield await db.run(read, content.hash, start, PART)


async def copy(db: Database, content: Content, to: BinaryIO) -> None:
    async for part in parts(db, content):
        to.write(part)


async def read(db: Connection, digest: str, start: int, length: int) -> bytes:
    pieces = await db.fetch(
        f"""select substring(data from greatest(at, 0) + 1 for $3 + least(at, 0))
            from content_parts, cast($2::bigint - number::bigint * {PART} as integer) as at
            where hash = $1 and number between $2 / {PART} and ($2 + $3::integer - 1) / {PART}
            order by number""",
        *(digest, start, length),
    )
    if not pieces and not await db.fetchval("select true from contents where hash = $1", digest):
        raise Withdrawn
    return b"".join(piece for (piece,) in pieces)


async def page(db: Connection, digest: str, number: int, beyond: int = 0) -> str:
    """Counted from 0. A character belongs to the page on which it begins."""
    data = await read(db, digest, number * PAGE, PAGE + beyond + 3)
    tail = _CHARACTER_TAIL.match(data, PAGE + beyond)
    return data[: tail.end() if tail else None].decode(errors="ignore")


async def collect(db: Connection) -> None:
    """Erase what no version has."""
    await db.execute(
        """delete from contents where (awaited_until > now()) is not true
           and not exists (select from versions where content = contents.hash)"""
    )


async def _begin(db: Connection, content: Content) -> bool:
    """Say whether all of it is there already."""
    is_whole: bool = await db.fetchval(
        """insert into contents (hash, size, is_text, awaited_until)
           values ($1, $2, $3, now() + interval '1 hour')
           on conflict (hash) do update set awaited_until = excluded.awaited_until
           returning indexed_pages is not null""",
        *(content.hash, content.size, content.is_text),
    )
    return is_whole


async def _add_part(db: Connection, digest: str, number: int, data: bytes) -> None:
    await db.execute(
        "insert into content_parts values ($1, $2, $3) on conflict do nothing", digest, number, data
    )


async def _finish(db: Connection, digest: str) -> None:
    await db.execute(
        "update contents set indexed_pages = 0 where hash = $1 and indexed_pages is null", digest
    )
