"""Each preview, from its start until its channel is owed word of its end."""

from helix_actors.store import worklog
from helix_actors.store.database import Connection
from protocols.notices import Notice


async def begin(db: Connection, key: str, order: int) -> None:
    await db.execute("insert into previews (key, order_id) values ($1, $2)", key, order)


async def keys(db: Connection) -> list[str]:
    return [key for (key,) in await db.fetch("select key from previews")]


async def end(db: Connection, key: str, notice: Notice) -> None:
    async with db.transaction():
        if order := await db.fetchval(
            "delete from previews where key = $1 returning order_id", key
        ):
            await worklog.say(db, order, notice)
