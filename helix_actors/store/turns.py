"""Turns, and the mailboxes that the unfinished ones make up."""

from collections.abc import Collection, Mapping, Sequence

from attrs import frozen

from helix_actors.store import outbox
from helix_actors.store.database import Connection
from protocols import notices
from protocols.chat import Post
from protocols.notices import Notice
from protocols.turn import ENTERED_FROM, Approach, State

DELETED = "its message was deleted"
WITHDRAWN = "an edit took the mention away"
OVERDUE = "it was too old to answer unasked"
MAILBOX_FULL = "my mailbox in this room was full"
TOO_MANY = "you had too many messages waiting for seats"
BY_OPERATOR = "an operator stopped it"
RENEWED = "an operator had me start afresh"
LEFT_ROOM = "the seat left the room"
ENDED_BEFORE = "the chat shows that it had ended"
ARCHIVED = "an operator archived this room's place in the tree"
UNSEATED = "an operator removed the seat"

IN_MAILBOX = "turns.state in ('queued', 'delivering', 'delivered')"
"""Spelled out, so that PostgreSQL can match it to the partial index."""
_WAITING = f"""{IN_MAILBOX}
    and not exists (select from attempts where turn_id = turns.id and ended_at is null)"""


@frozen
class Moved:
    """A turn that has just changed state."""

    id: int
    post_id: int
    conversation_id: int
    seat: str
    retries: int


async def move(db: Connection, turn_id: int, to: State, reason: str | None = None) -> Moved | None:
    """Make a transition, unless the turn is in no state that allows it."""
    row = await db.fetchrow(
        """update turns set state = $2, reason = coalesce($4, reason),
               changed_at = clock_timestamp()
           from conversations c
           where turns.id = $1 and state = any($3) and c.id = conversation_id
           returning turns.id, post_id, conversation_id, seat, retries""",
        *(turn_id, to, list(ENTERED_FROM[to]), reason),
    )
    return Moved(*row) if row else None


async def stop(db: Connection, turn_id: int, reason: str) -> Moved | None:
    async with db.transaction():
        if turn := await end(db, turn_id, reason):
            notice = notices.stopped(reason, turn.retries)
            await outbox.add_notice(db, turn.post_id, turn.seat, notice)
        return turn


async def end(db: Connection, turn_id: int, reason: str) -> Moved | None:
    """Stop a turn without a word, within a transaction."""
    if turn := await move(db, turn_id, State.STOPPED, reason):
        await db.execute(
            """update attempts set ended_at = clock_timestamp(), ending = $2
               where turn_id = $1 and ended_at is null""",
            *(turn_id, reason),
        )
    return turn


async def retry(db: Connection, turn_id: int) -> Moved | None:
    async with db.transaction():
        of_turn = """select deleted or moved or is_cue or archived is true
                     from turns join posts on posts.id = post_id join rooms on rooms.id = room_id
                     left join nodes on nodes.id = node_id where turns.id = $1"""
        if await db.fetchval(of_turn, turn_id):
            return None
        if turn := await move(db, turn_id, State.QUEUED):
            await db.execute(
                """update turns set retries = retries + 1, failures = 0, reason = null,
                   reserved_on = null,
                   approach = case when exists (select from attempts where turn_id = $1)
                              then $2 else approach end
                   where id = $1""",
                *(turn_id, Approach.POSSIBLY_BEGUN),
            )
        return turn


async def stoppable(
    db: Connection, conversation_id: int, request: Post, anyones: bool
) -> int | None:
    """What `stop` means here: the turn under way, or else the last that waits.

    In a thread, that thread's comes first. Only an operator reaches other people's messages.
    """
    turn_id: int | None = await db.fetchval(
        f"""select turns.id from turns join posts on posts.id = post_id
            where conversation_id = $1 and {IN_MAILBOX} and ($4 or author_id = $3)
            order by root is not distinct from $2 desc, state <> 'queued' desc,
                     turns.id = (select min(id) from turns
                                 where conversation_id = $1 and {IN_MAILBOX}) desc,
                     author_id = $3 desc, turns.id desc limit 1""",
        *(conversation_id, request.thread, request.author.id, anyones),
    )
    return turn_id


async def stop_active(db: Connection, conversation_id: int, reason: str) -> None:
    active = """select id from turns
                where conversation_id = $1 and state in ('delivering', 'delivered')"""
    if turn_id := await db.fetchval(active, conversation_id):
        await stop(db, turn_id, reason)


async def retryable(
    db: Connection, conversation_id: int, request: Post, anyones: bool
) -> list[int]:
    """What `retry` means here: all that were never let in, or else the last to fail or be stopped.

    In a thread it reaches that thread alone. Only an operator reaches other people's messages.
    """
    rows = await db.fetch(
        """select turns.id, reason from posts join turns on turns.post_id = posts.id
           where conversation_id = $1 and state in ('stopped', 'failed') and reason <> $5
           and not (deleted or moved) and ($2::text is null or root = $2)
           and ($4 or author_id = $3)
           order by turns.id""",
        *(conversation_id, request.thread, request.author.id, anyones, WITHDRAWN),
    )
    held = [row["id"] for row in rows if row["reason"] in (OVERDUE, MAILBOX_FULL, TOO_MANY)]
    return held or [row["id"] for row in rows[-1:]]


async def cancel(
    db: Connection, post_ids: Sequence[int], reason: str, conversations: Sequence[int] | None = None
) -> None:
    """Stop the turns of these posts that no model is at work on. Their authors need no telling."""
    await db.execute(
        f"""update turns set state = 'stopped', reason = $2, changed_at = clock_timestamp()
            where post_id = any($1) and {_WAITING}
            and ($3::bigint[] is null or conversation_id = any($3))""",
        *(post_ids, reason, conversations),
    )


async def stop_outsiders(db: Connection, channel_id: str) -> None:
    """Stop the waiting turns of seats that have left a room: they may see no more of it."""
    await _stop_each(
        db,
        LEFT_ROOM,
        f"""select turns.id from rooms join conversations c on c.room_id = rooms.id
            join turns on conversation_id = c.id
            where rooms.chat_id = $1 and not is_member and {_WAITING} order by turns.id""",
        channel_id,
    )


async def stop_archived(db: Connection, channel_ids: Collection[str]) -> None:
    """Stop the waiting turns in those of the rooms whose node is archived."""
    await _stop_each(
        db,
        ARCHIVED,
        f"""select turns.id from rooms join nodes on nodes.id = node_id
            join conversations c on c.room_id = rooms.id join turns on conversation_id = c.id
            where rooms.chat_id = any($1) and archived and {_WAITING} order by turns.id""",
        channel_ids,
    )


async def stop_unseated(db: Connection, seats: Collection[str]) -> None:
    """Stop every turn of a seat that is no longer configured."""
    await _stop_each(
        db,
        UNSEATED,
        f"""select turns.id from turns join conversations c on c.id = conversation_id
            where {IN_MAILBOX} and seat <> all($1) order by turns.id""",
        list(seats),
    )


async def _stop_each(db: Connection, reason: str, query: str, argument: object) -> None:
    for (turn_id,) in await db.fetch(query, argument):
        await stop(db, turn_id, reason)


async def drop_if_void(db: Connection, conversation_id: int) -> None:
    """A turn that was under way when its message or its seat went gets no further attempt."""
    row = await db.fetchrow(
        f"""select array_agg(post_id) filter (where deleted) as deleted, min(rooms.chat_id)
            from turns join posts on posts.id = post_id join rooms on rooms.id = room_id
            where conversation_id = $1 and {IN_MAILBOX}""",
        conversation_id,
    )
    assert row
    await cancel(db, row["deleted"] or [], DELETED)
    await stop_outsiders(db, row["min"])


async def close_ended(
    db: Connection, room_id: int, endings: Mapping[tuple[str, str], Collection[str]]
) -> None:
    """A restored database can hold turns that the chat shows to have ended."""
    if not endings:
        return
    await db.execute(
        f"""with open as (
                select turns.id, retries, concat(posts.chat_id, ':', seat, ':') as key
                from conversations c join turns on conversation_id = c.id
                join posts on posts.id = post_id where c.room_id = $1 and {IN_MAILBOX}
            ), closed as (
                update turns set changed_at = clock_timestamp(), reason = $3,
                    state = case when key || 'reply' = any($2) then 'posted' else 'stopped' end
                from open where turns.id = open.id and $2::text[] && array[
                    key || 'reply', key || 'failed-' || open.retries,
                    key || 'stopped-' || open.retries]
                returning turns.id
            )
            update attempts set ended_at = clock_timestamp(), ending = $3
            from closed where turn_id = closed.id and ended_at is null""",
        room_id,
        [":".join([*turn, topic]) for turn, topics in endings.items() for topic in topics],
        ENDED_BEFORE,
    )


async def count_failure(db: Connection, turn_id: int, reason: str) -> None:
    await db.execute(
        f"update turns set failures = failures + 1, reason = $2 where id = $1 and {IN_MAILBOX}",
        *(turn_id, reason),
    )


async def with_mail(db: Connection, seat: str) -> list[int]:
    """The seat's conversations that have unfinished turns, longest waiting first."""
    rows = await db.fetch(
        f"""select c.id from turns join conversations c on c.id = conversation_id
            where {IN_MAILBOX} and seat = $1 group by c.id order by min(turns.id)""",
        seat,
    )
    return [row["id"] for row in rows]


async def tell_waiting(db: Connection, conversations: Sequence[int], notice: Notice) -> None:
    """Tell each person who waits, once for each thread in which they do."""
    rows = await db.fetch(
        f"""select distinct on (conversation_id, thread, author_id) post_id, seat, retries
            from turns join posts on posts.id = post_id
            join conversations c on c.id = conversation_id
            where {IN_MAILBOX} and conversation_id = any($1)
            order by conversation_id, thread, author_id, turns.id""",
        conversations,
    )
    for post_id, seat, retries in rows:
        await outbox.add_notice(db, post_id, seat, Notice(f"{notice.topic}-{retries}", notice.text))
