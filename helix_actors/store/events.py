"""The journal's table."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from helix_actors.store.database import Connection


class Event(NamedTuple):
    at: datetime
    kind: str
    subject: str
    detail: str
    turn_id: int | None


async def add(db: Connection, events: Sequence[Event]) -> None:
    await db.executemany(
        "insert into events (at, kind, subject, detail, turn_id) values ($1, $2, $3, $4, $5)",
        events,
    )


async def latest(db: Connection, limit: int, after: int) -> list[dict[str, object]]:
    rows = await db.fetch(
        "select * from events where id > $2 order by id desc limit $1", limit, after
    )
    return [dict(row) for row in reversed(rows)]
