"""Writing the built-in chat's posts. Each function runs inside the server's one transaction."""

import re

from helix_actors.chat.builtin import channels, files, reading
from helix_actors.chat.builtin.model import (
    POST_LENGTH,
    Change,
    Channel,
    Draft,
    Forbidden,
    Kind,
    Message,
    NotFound,
    TooLarge,
    User,
    new_id,
)
from helix_actors.chat.interface import ChatRefused
from helix_actors.store.database import Connection
from protocols import notices
from protocols.mentions import Mentions

_REACTIONS_LIMIT = 200


async def add(db: Connection, user: User, channel_id: str, draft: Draft) -> Change:
    """The first of the change's posts is this one. A repeat gives the original again."""
    channel = await channels.writable(db, user, channel_id)
    if draft.key and (original := await reading.by_key(db, user, channel_id, draft.key)):
        return Change(channel, [original])
    _check(draft.text, has_files=bool(draft.files))
    channel, post = await _insert(db, channel, user, draft)
    added = [post]
    if user.kind is Kind.PERSON and (absent := await _unheard(db, channel, draft.text)):
        channel, why = await note(db, channel, notices.absent(absent).text, draft.thread)
        added.append(why)
    return Change(channel, added, await _recount(db, channel, draft.thread))


async def note(
    db: Connection,
    channel: Channel,
    text: str,
    thread: str | None = None,
    joined: str | None = None,
) -> tuple[Channel, Message]:
    return await _insert(db, channel, None, Draft(text=text, thread=thread, joined=joined))


async def edit(db: Connection, user: User, post_id: str, text: str) -> Change:
    channel, post = await _changeable(db, user, post_id)
    if post.author != user:
        raise Forbidden("only its author can edit a post")
    _check(text, has_files=bool(post.files))
    rows = await db.fetch(
        """update helix_chat.posts set text = $2, edited_at = $3, changed_at = $3
           where id = $1 returning *""",
        *(post_id, text, channel.clock),
    )
    return Change(channel, reading.from_rows(rows))


async def delete(db: Connection, user: User, post_id: str, anyones: bool = False) -> Change:
    """Erase a post, with its files and the thread that it begins."""
    channel, post = await _changeable(db, user, post_id)
    if post.author != user and not anyones:
        raise Forbidden("only its author or an operator can delete a post")
    rows = await db.fetch(
        """with gone as (
               update helix_chat.posts
               set deleted = true, text = '', files = '[]', reactions = '[]', changed_at = $2
               where id = $1 or thread = $1 returning *
           ), their_files as (delete from helix_chat.files where post in (select id from gone))
           select * from gone order by created_at""",
        *(post_id, channel.clock),
    )
    return Change(channel, reading.from_rows(rows), await _recount(db, channel, post.thread))


async def react(db: Connection, user: User, post_id: str, emoji: str, present: bool) -> Change:
    channel, post = await _changeable(db, user, post_id)
    mine = {"emoji": emoji, "user": user.name}
    reactions = [each for each in post.reactions if each != mine] + [mine] * present
    if not re.fullmatch("[a-z0-9_+-]{1,64}", emoji) or len(reactions) > _REACTIONS_LIMIT:
        raise ChatRefused(f"a post takes up to {_REACTIONS_LIMIT} reactions, by their short names")
    rows = await db.fetch(
        "update helix_chat.posts set reactions = $2, changed_at = $3 where id = $1 returning *",
        *(post_id, reactions, channel.clock),
    )
    return Change(channel, touched=reading.from_rows(rows))


def _check(text: str, *, has_files: bool) -> None:
    if len(text) > POST_LENGTH:
        raise TooLarge(
            f"a post holds {POST_LENGTH:,} characters, and this has {len(text):,}; "
            "send it in parts, or attach it as a file on the page"
        )
    if not (text.strip() or has_files):
        raise ChatRefused("a post needs some text, or a file")


async def _insert(
    db: Connection, channel: Channel, author: User | None, draft: Draft
) -> tuple[Channel, Message]:
    if draft.thread:
        root = await reading.get(db, draft.thread)
        if root is None or root.channel != channel.id or root.thread:
            raise NotFound("that thread does not exist, or has been deleted")
    channel, post_id = await channels.tick(db, channel, posting=True), new_id()
    attached = await files.unattached(db, author, channel, draft.files) if author else []
    rows = await db.fetch(
        """with post as (
               insert into helix_chat.posts (id, channel, thread, author, author_kind, text, files,
                                             key, joined, created_at, changed_at)
               values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $10) returning *
           ), its_files as (update helix_chat.files set post = $1 where id = any($11))
           select * from post""",
        *(post_id, channel.id, draft.thread, author and author.name),
        *(author.kind if author else Kind.SYSTEM, draft.text, attached, draft.key, draft.joined),
        *(channel.clock, draft.files),
    )
    return channel, reading.from_rows(rows)[0]


async def _unheard(db: Connection, channel: Channel, text: str) -> list[str]:
    """The seats mentioned in a channel that has no seat to say that they are not there."""
    if "@" not in text:
        return []
    rows = await db.fetch("select name from helix_chat.users where kind = 'seat' and active")
    seats = {row["name"] for row in rows}
    return list(Mentions(text).among(seats)) if seats.isdisjoint(channel.members) else []


async def _changeable(db: Connection, user: User, post_id: str) -> tuple[Channel, Message]:
    post = await reading.visible(db, user, post_id)
    return await channels.tick(db, await channels.writable(db, user, post.channel)), post


async def _recount(db: Connection, channel: Channel, root: str | None) -> list[Message]:
    if root is None:
        return []
    rows = await db.fetch(
        """update helix_chat.posts set changed_at = $2, (replies, last_reply_at) = (
               select count(*), max(created_at) from helix_chat.posts
               where thread = $1 and not deleted)
           where id = $1 returning *""",
        *(root, channel.clock),
    )
    return reading.from_rows(rows)
