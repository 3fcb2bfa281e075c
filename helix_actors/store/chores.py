"""Each command from the chat, from the commit that captures it to the one that answers it."""

from datetime import timedelta

from attrs import evolve, frozen

from helix_actors.store import outbox, posts
from helix_actors.store.database import Connection
from protocols.chat import Post
from protocols.chores import TOPIC
from protocols.notices import Notice

_CHANNEL = """(select rooms.chat_id from posts join rooms on rooms.id = room_id
    where posts.id = post_id)"""


@frozen
class Chore:
    post_id: int
    seat: str
    line: str
    starts: int
    """Counting the one that is about to be made."""
    waited: timedelta
    post: Post


async def channels(db: Connection) -> list[str]:
    """Those in which one is waiting."""
    return [chat_id for (chat_id,) in await db.fetch(f"select distinct {_CHANNEL} from chores")]


async def waits_in(db: Connection, channel_id: str) -> bool:
    return bool(
        await db.fetchval(f"select true from chores where {_CHANNEL} = $1 limit 1", channel_id)
    )


async def claim(db: Connection, channel_id: str) -> Chore | None:
    """The room's oldest, marked as possibly carried out."""
    row = await db.fetchrow(
        f"""update chores set starts = starts + 1 from posts
           where posts.id = post_id and (post_id, seat) = (
               select post_id, seat from chores where {_CHANNEL} = $1
               order by post_id, seat limit 1)
           returning post_id, seat, line, starts, clock_timestamp() - captured_at as waited,
                     posts.*""",
        channel_id,
    )
    if row is None:
        return None
    post = evolve(posts.from_row(row, channel_id), deleted=row["deleted"])
    return Chore(row["post_id"], row["seat"], row["line"], row["starts"], row["waited"], post)


async def finish(db: Connection, chore: Chore, answer: Notice | None) -> None:
    async with db.transaction():
        await db.execute(
            "delete from chores where post_id = $1 and seat = $2", chore.post_id, chore.seat
        )
        if answer:
            await outbox.add_notice(db, chore.post_id, chore.seat, evolve(answer, topic=TOPIC))
        if chore.starts > 1:
            await outbox.look_first(db, chore.post_id)
