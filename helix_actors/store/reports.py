"""Read-only views for operators."""

from collections.abc import Collection
from typing import Any

from helix_actors.store.database import Connection
from helix_actors.store.seating import SEATS
from helix_actors.store.turns import IN_MAILBOX
from protocols.signs import PROGRESS

Report = dict[str, Any]


async def backlog(db: Connection, seconds: float) -> Report:
    """`mailboxes` by seat, and the outbox's `unsent` and `set_aside` posts."""
    row = await db.fetchrow(
        f"""select (select coalesce(jsonb_object_agg(seat, count), '{{}}') from (
                        select seat, count(*) from turns
                        join conversations c on c.id = conversation_id
                        where {IN_MAILBOX} group by seat) as depths) as mailboxes,
                   (select count(*) from outbox where settled_at is null) as unsent,
                   (select count(*) from outbox where refusal is not null) as set_aside""",
        timeout=seconds,
    )
    assert row
    return dict(row)


async def mailboxes_in(db: Connection, room_id: int) -> dict[str, tuple[str | None, int]]:
    """By seat, whose message it is at work on in a room, and how many wait there."""
    rows = await db.fetch(
        f"""select seat, min(author_name) filter (where state <> 'queued'),
                   count(*) filter (where state = 'queued')
            from conversations c join turns on conversation_id = c.id
            join posts on posts.id = post_id where c.room_id = $1 and {IN_MAILBOX} group by seat""",
        room_id,
    )
    return {seat: (asker, waiting) for seat, asker, waiting in rows}


async def activity(db: Connection, channel_ids: Collection[str]) -> dict[str, list[Report]]:
    """By channel, the seats that have a message there."""
    rows = await db.fetch(
        f"""select chat_id, seat, bool_or(state <> 'queued')
            from turns join conversations c on c.id = conversation_id
            join rooms on rooms.id = c.room_id where {IN_MAILBOX} group by 1, 2 order by 1, 2"""
    )
    found: dict[str, list[Report]] = {}
    for channel, seat, is_working in rows:
        if channel in channel_ids:
            state = "working" if is_working else "queued"
            found.setdefault(channel, []).append({"seat": seat, "state": state})
    return found


async def list_turns(db: Connection, seat: str | None, finished: bool, limit: int) -> list[Report]:
    rows = await db.fetch(
        f"""select turns.id, seat, rooms.name as room, posts.chat_id as post, author_name as asker,
                   state, reason, failures, queued_at
            from turns join posts on posts.id = post_id join rooms on rooms.id = posts.room_id
            join conversations c on c.id = conversation_id
            where ($1::text is null or seat = $1) and ($2 or {IN_MAILBOX} or state = 'answered')
            order by turns.id desc limit $3""",
        *(seat, finished, limit),
    )
    return [dict(row) for row in reversed(rows)]


async def list_rooms(db: Connection) -> list[Report]:
    """Those that a seat is in."""
    rows = await db.fetch(
        f"""select chat_id as id, name, kind, seats,
                  (select count(*) from posts
                   where room_id = rooms.id and not (deleted or is_cue)) as posts
           from rooms, lateral (select {SEATS} as seats) seated
           where cardinality(seats) > 0 order by name"""
    )
    return [dict(row) for row in rows]


async def responses(db: Connection, chat_id: str) -> Report:
    """A message's turns, the seats' `posts` for it so far, and whether it is `done` with."""
    row = await db.fetchrow(
        f"""with post as (select id, text from posts where chat_id = $1)
            select (select min(text) from post) as text, exists (select from post)
                   and not exists (select from turns join post on post.id = post_id
                                   where {IN_MAILBOX})
                   and not exists (select from chores join post on post.id = post_id)
                   and not exists (select from keeps join post on post.id = post_id)
                   and not exists (select from outbox join post on post.id = post_id
                                   where settled_at is null) as done,
                   (select coalesce(jsonb_agg(jsonb_build_object(
                               'seat', seat, 'state', state, 'reason', reason) order by seat), '[]')
                    from turns join post on post.id = post_id
                    join conversations c on c.id = conversation_id) as turns,
                   (select coalesce(jsonb_agg(jsonb_build_object(
                               'seat', seat, 'post', chat_id, 'text', outbox.text,
                               'notice', turn_id is null) order by settled_at), '[]')
                    from outbox join post on post.id = post_id
                    where chat_id is not null and key not like '%:{PROGRESS}-%') as posts""",
        chat_id,
    )
    assert row
    return dict(row)


async def trace(db: Connection, chat_id: str) -> Report | None:
    """The story of a message, found by its own id or by that of any reply to it."""
    post = await db.fetchrow(
        """select posts.id, posts.chat_id as post, rooms.name as room, author_name as author,
                  author_kind, text, deleted, routing, captured_at,
                  to_timestamp(created_ms / 1000.0) as posted_at
           from posts join rooms on rooms.id = room_id
           where posts.id = coalesce((select min(post_id) from outbox where chat_id = $1),
                                     (select min(id) from posts where chat_id = $1))""",
        chat_id,
    )
    if post is None:
        return None

    async def rows(query: str, key: int) -> list[Report]:
        return [dict(row) for row in await db.fetch(query, key)]

    story = dict(post)
    post_id = story.pop("id")
    story["turns"] = await rows(
        """select turns.id, seat, why, state, reason, failures, queued_at, changed_at, provider,
                  provider_id
           from turns join conversations c on c.id = conversation_id
           where post_id = $1 order by turns.id""",
        post_id,
    )
    for turn in story["turns"]:
        turn["attempts"] = await rows(
            """select account, prompt, transcript_offset, began_at, delivered_at, ended_at, ending,
                      input_tokens, output_tokens, cached_tokens
               from attempts where turn_id = $1 order by id""",
            turn["id"],
        )
        turn["events"] = await rows(
            "select at, kind, subject, detail from events where turn_id = $1 order by id",
            turn["id"],
        )
    story["replies"] = await rows(
        """select seat, chat_id as post, text, sends, refusal, queued_at, settled_at
           from outbox where post_id = $1 order by id""",
        post_id,
    )
    return story
