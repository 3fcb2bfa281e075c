"""Reading the built-in chat's posts, as somebody who may see them."""

from collections.abc import Callable, Iterable

from helix_actors.chat.builtin import channels
from helix_actors.chat.builtin.model import Kind, Message, NotFound, User
from helix_actors.store.database import Connection, Row

_PAGE = 200


def from_rows(rows: Iterable[Row]) -> list[Message]:
    def message(author: str | None, author_kind: str, **fields: object) -> Message:
        return Message(author=User(author or "system", Kind(author_kind)), **fields)  # type: ignore[arg-type]

    return [message(**row) for row in rows]


async def get(db: Connection, post_id: str) -> Message | None:
    rows = await db.fetch("select * from helix_chat.posts where id = $1 and not deleted", post_id)
    return next(iter(from_rows(rows)), None)


async def visible(db: Connection, user: User, post_id: str) -> Message:
    post = await get(db, post_id)
    if not (post and (channel := await channels.get(db, post.channel)) and channel.admits(user)):
        raise NotFound("that post does not exist, or has been deleted")
    return post


async def by_key(db: Connection, user: User, channel_id: str, key: str) -> Message | None:
    """A deleted one counts."""
    rows = await db.fetch(
        "select * from helix_chat.posts where key = $1 and channel = $2 and author = $3",
        *(key, channel_id, user.name),
    )
    return next(iter(from_rows(rows)), None)


async def page(
    db: Connection, user: User, channel_id: str, before: int, limit: int
) -> list[Message]:
    """The last top-level posts before a time, oldest first."""
    await channels.readable(db, user, channel_id)
    rows = await db.fetch(
        """select * from helix_chat.posts
           where channel = $1 and thread is null and not deleted and created_at < $2
           order by created_at desc limit $3""",
        *(channel_id, before, limit),
    )
    return from_rows(reversed(rows))


async def thread(db: Connection, user: User, post_id: str) -> list[Message]:
    post = await visible(db, user, post_id)
    rows = await db.fetch(
        """select * from helix_chat.posts where (id = $1 or thread = $1) and not deleted
           order by created_at""",
        post.thread or post.id,
    )
    return from_rows(rows)


async def changed_since(
    db: Connection, user: User, channel_id: str, after: int, take: Callable[[list[Message]], None]
) -> int:
    """Hand them over, the newest page first. Return a time up to which none is missing."""
    channel = await channels.readable(db, user, channel_id)
    if channel.clock > after:
        async with db.transaction():
            cursor = await db.cursor(
                """select * from helix_chat.posts where channel = $1 and changed_at > $2
                   order by created_at desc""",
                *(channel_id, after),
            )
            while rows := await cursor.fetch(_PAGE):
                take(from_rows(reversed(rows)))
    return channel.clock
