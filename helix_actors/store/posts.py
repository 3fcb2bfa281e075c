"""Captured posts. A post and all that follows from it are committed together."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext

from attrs import field, frozen

from helix_actors.store import documents, indexing, memory, outbox, overflows, turns
from helix_actors.store.database import Connection, Row
from helix_actors.store.overflows import Capacity
from protocols.chat import Attachment, Author, AuthorKind, Post
from protocols.notices import Notice
from protocols.routing import Why


@frozen
class Stored:
    text: str
    edited_at: int
    deleted: bool


@frozen(kw_only=True)
class Arrival:
    """A new post, or a new version of one, and what it sets off."""

    post: Post
    routing: str
    asks: Mapping[int, Why] = field(factory=dict)
    """By conversation."""
    held: Mapping[int, str] = field(factory=dict)
    """Those of its turns that wait for a retry, with the reason."""
    withdrawn: Sequence[int] = ()
    """The conversations that an edit no longer asks."""
    retries: Sequence[int] = ()
    """The turns that it asks to have tried again."""
    stops: Mapping[int, int] = field(factory=dict)
    """By conversation, the turn that it asks to have stopped."""
    renewals: Sequence[int] = ()
    """The conversations that it asks to have started afresh."""
    notices: Sequence[tuple[str, Notice]] = ()
    """Each with the seat that says it."""
    keeper: str | None = None
    """The seat that it asks to add files to the library."""
    chores: Mapping[str, str] = field(factory=dict)
    """By the seat that is to answer it, a command line."""
    is_for_council: bool = False
    """It is an operator's directive, for its thread's council to find."""

    @property
    def is_plain(self) -> bool:
        acts = self.withdrawn or self.retries or self.stops or self.keeper or self.is_for_council
        return not (self.post.deleted or acts or self.chores or self.notices)

    @property
    def is_chatter(self) -> bool:
        """It is no seat's, and sets nothing off."""
        return self.is_plain and not (self.asks or self.post.key)


_CAPTURE = f"""
    with post as (
        insert into posts (room_id, chat_id, thread, author_id, author_name, author_kind, text,
                           files, created_ms, edited_ms, deleted, routing)
        values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
        on conflict (chat_id, room_id) do update
        set text = $7, files = $8, edited_ms = $10, deleted = $11, revision = excluded.revision
        where not posts.deleted and ($11 or posts.edited_ms < $10)
        -- No wait for the disk: the chat still has the post, and whatever is done about it will
        -- commit in full, which flushes this too.
        returning id, set_config('synchronous_commit', 'off', true)
    ), room as (
        -- A watermark may lag, and one that does saves most posts a write.
        update rooms set watermark_ms = $9 where id = $1 and watermark_ms + 10000 < $9 and $16
    ), asked as materialized (
        select post.id, conversation, why,
               coalesce(held, {overflows.reason("conversation", "$18", "$4", "$19")}) as held
        from post, unnest($13::bigint[], $14::text[], $15::text[]) as each (conversation, why, held)
    ), turn as (
        insert into turns (post_id, conversation_id, why, asker, state, reason)
        select id, conversation, why, $4, case when held is null then 'queued' else 'stopped' end,
               held from asked
        on conflict on constraint one_turn_per_post_and_seat do update
        set state = excluded.state, reason = excluded.reason where turns.reason = $17
        returning post_id, conversation_id, reason
    )
    insert into overflows (conversation_id, asker, thread, post_id, reason)
    select conversation_id, $4, coalesce($3, ''), post_id, reason from turn
    where reason in ('{turns.MAILBOX_FULL}', '{turns.TOO_MANY}')
    on conflict (conversation_id, asker, thread) do update
    set post_id = excluded.post_id, reason = excluded.reason, at = excluded.at
    where {overflows.HAS_LAPSED} returning true
"""


async def capture(
    db: Connection, room_id: int, arrivals: Sequence[Arrival], capacity: Capacity, *, live: bool
) -> bool:
    """Say whether somebody is now owed word of a limit.

    Only a live post moves the watermark: a catch-up does that when it is complete.
    """
    overflowed = []
    async with nullcontext() if all(a.is_plain for a in arrivals) else db.transaction():
        rows = []
        for arrival in arrivals:
            rows.append(_arguments(room_id, arrival, capacity, live))
            if not arrival.is_plain:
                overflowed += await db.fetchmany(_CAPTURE, rows)
                await _follow_up(db, room_id, arrival)
                rows = []
        if rows:
            overflowed += await db.fetchmany(_CAPTURE, rows)
    if overflowed:
        await overflows.tell(db, room_id)
    return bool(overflowed)


async def delete(db: Connection, room_id: int, chat_ids: Sequence[str]) -> None:
    """Erase posts, and the threads that they begin, and cancel the turns that wait on them."""
    async with db.transaction():
        gone = await db.fetch(
            """update posts set deleted = true, text = '', files = '[]'
               where id in (select id from posts where chat_id = any($2)
                            union select id from posts where root = any($2) and room_id in (
                                select $1::bigint  -- or where the thread has moved
                                union select room_id from posts where chat_id = any($2)))
               returning id, chat_id""",
            *(room_id, chat_ids),
        )
        await indexing.forget(db, [row["id"] for row in gone])
        await documents.withdraw_deleted(db, [row["chat_id"] for row in gone])
        await turns.cancel(db, [row["id"] for row in gone], turns.DELETED)


async def stored(db: Connection, room_id: int, chat_ids: Sequence[str]) -> dict[str, Stored]:
    rows = await db.fetch(
        """select chat_id, text, edited_ms, deleted from posts
           where chat_id = any($2) and room_id = $1""",
        *(room_id, chat_ids),
    )
    return {chat_id: Stored(*version) for chat_id, *version in rows}


async def keep_only(db: Connection, room_id: int, chat_ids: Sequence[str]) -> None:
    """Given all of a room's posts, delete the rest."""
    gone = await db.fetch(
        """select chat_id from posts where room_id = $1 and not (deleted or moved or is_cue)
           except select unnest($2::text[])""",
        *(room_id, chat_ids),
    )
    if gone:
        await delete(db, room_id, [row["chat_id"] for row in gone])


async def summon_council(db: Connection, post_id: int) -> int:
    """Have the council of a post's thread, or one that may yet be, hear it."""
    return int(
        await db.fetchval(
            """insert into councils (room_id, root, post_id, heard)
               select room_id, root, id, revision - 1 from posts where id = $1
               on conflict (room_id, root) do update set summoned = councils.summoned + 1
               returning id""",
            post_id,
        )
    )


def from_row(row: Row, channel_id: str) -> Post:
    return Post(
        id=row["chat_id"],
        channel_id=channel_id,
        author=Author(row["author_id"], row["author_name"], AuthorKind(row["author_kind"])),
        text=row["text"],
        created_at=row["created_ms"],
        thread=row["thread"],
        edited_at=row["edited_ms"],
        files=tuple(Attachment(*file) for file in row["files"]),
    )


def _arguments(
    room_id: int, arrival: Arrival, capacity: Capacity, live: bool
) -> tuple[object, ...]:
    post, author = arrival.post, arrival.post.author
    return (
        *(room_id, post.id, post.thread, author.id, author.name, author.kind, post.text),
        [[file.id, file.name] for file in post.files],
        *(post.created_at, post.edited_at, post.deleted, arrival.routing),
        *(list(arrival.asks), list(arrival.asks.values())),
        *(list(map(arrival.held.get, arrival.asks)), live, turns.WITHDRAWN),
        *(capacity.mailbox, capacity.per_person),
    )


async def _follow_up(db: Connection, room_id: int, arrival: Arrival) -> None:
    post = arrival.post
    post_id = await db.fetchval(
        "select id from posts where chat_id = $1 and room_id = $2", post.id, room_id
    )
    if post.deleted:
        await delete(db, room_id, [post.id])
    if arrival.withdrawn:
        await turns.cancel(db, [post_id], turns.WITHDRAWN, arrival.withdrawn)
    for turn_id in arrival.retries:
        await turns.retry(db, turn_id)
    for turn_id in arrival.stops.values():
        await turns.stop(db, turn_id, f"{post.author.name} stopped it")
    for conversation_id in arrival.renewals:
        await turns.stop_active(db, conversation_id, turns.RENEWED)
        await memory.rebuild(db, conversation_id)
    if arrival.is_for_council:
        await summon_council(db, post_id)
    if arrival.keeper:
        await db.execute(
            "insert into keeps values ($1, $2) on conflict do nothing", post_id, arrival.keeper
        )
    for seat, line in arrival.chores.items():
        await db.execute(
            "insert into chores values ($1, $2, $3) on conflict do nothing", post_id, seat, line
        )
    for seat, notice in arrival.notices:
        await outbox.add_notice(db, post_id, seat, notice)
