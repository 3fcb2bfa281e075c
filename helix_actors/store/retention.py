"""What is kept only for operators to look at, and so not for ever."""

from datetime import timedelta

from helix_actors.store import contents, documents
from helix_actors.store.database import Connection

_KEPT_FOR = timedelta(days=30)


async def prune(db: Connection) -> None:
    await db.execute("delete from events where at < now() - $1::interval", _KEPT_FOR)
    await db.execute(
        "update requests set body = '' where decided_at < now() - $1::interval and body <> ''",
        _KEPT_FOR,
    )
    await db.execute(
        """update attempts set prompt = '', shown = '{}'
           where ended_at < now() - $1::interval and prompt <> ''""",
        _KEPT_FOR,
    )
    await documents.withdraw_deleted(db)  # a post can be deleted before its sending is recorded
    await contents.collect(db)
