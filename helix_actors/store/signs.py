"""What the chat shows of each turn, and what it has yet to."""

from collections.abc import Iterable

from attrs import field, frozen

from helix_actors.store.database import Connection
from helix_actors.store.turns import IN_MAILBOX, WITHDRAWN
from protocols.signs import ENDINGS, PROGRESS
from protocols.turn import State

_BATCH = 100
_TOLD_THEIR_PLACE = 5


@frozen
class Unshown:
    turn_id: int
    seat: str
    channel: str
    post: str
    state: State = field(converter=State)
    shown: State | None
    marks: list[State]
    is_gone: bool
    """Its message is deleted, or on another server."""
    is_withdrawn: bool
    progress_key: str


@frozen
class Unfinished:
    turn_id: int
    post_id: int
    seat: str
    channel: str
    thread: str | None
    retries: int
    seconds: float
    ahead: int
    working_for: str
    progress_key: str
    has_post: bool
    in_council: bool
    active_id: int
    """The turn at the head of its mailbox."""


@frozen
class Revision:
    key: str
    seat: str
    channel: str
    post: str
    text: str


async def unshown(db: Connection) -> list[Unshown]:
    """The newest first. Each state is marked before it is shown, so no reaction is forgotten."""
    rows = await db.fetch(
        f"""update turns set marks = array_append(array_remove(marks, state), state)
           from posts, rooms, conversations c
           where turns.id = any(array(select id from turns where shown is distinct from state
                                      order by id desc limit $1))
           and posts.id = post_id and rooms.id = posts.room_id and c.id = conversation_id
           returning turns.id, seat, rooms.chat_id, posts.chat_id, state, shown, marks,
                     deleted or moved or is_cue, reason is not distinct from $2, {_key("turns")},
                     set_config('synchronous_commit', 'off', true)""",
        *(_BATCH, WITHDRAWN),
    )
    return [Unshown(*row[:-1]) for row in rows]


async def record_shown(db: Connection, turns: Iterable[Unshown]) -> None:
    await db.executemany(
        """with progress as (update outbox set revised = $4 where key = $3 and $4::text is not null)
           update turns set shown = $2, marks = array[$2] where id = $1
           returning set_config('synchronous_commit', 'off', true)""",
        [(turn.turn_id, turn.state, turn.progress_key, ENDINGS.get(turn.state)) for turn in turns],
    )


async def unfinished(db: Connection) -> list[Unfinished]:
    """Each turn that is under way, and the first few that wait behind it."""
    rows = await db.fetch(
        f"""select next.id, next.post_id, seat, rooms.chat_id, posts.thread, next.retries,
                   extract(epoch from now() - case when next.ahead = 0
                       then (select max(began_at) from attempts where turn_id = next.id)
                       else next.changed_at end)::float,
                   next.ahead, (select author_name from posts where id = active.post_id),
                   {_key("next")}, exists (select from outbox where key = {_key("next")}),
                   is_cue, active.id
            from turns active join conversations c on c.id = conversation_id
            join rooms on rooms.id = room_id, lateral (
                select turns.*, 0 as ahead from turns where id = active.id
                union all (select turns.*, row_number() over (order by id) from turns
                           where conversation_id = c.id and {IN_MAILBOX} and id <> active.id
                           order by id limit $1)
            ) as next join posts on posts.id = next.post_id
            where active.state in ('delivering', 'delivered') and not deleted""",
        _TOLD_THEIR_PLACE,
    )
    return [Unfinished(*row) for row in rows]


async def revise(db: Connection, key: str, text: str) -> None:
    await db.execute(
        "update outbox set revised = $2 where key = $1 and coalesce(revised, text) <> $2", key, text
    )


async def revisions(db: Connection) -> list[Revision]:
    rows = await db.fetch(
        """select key, seat, channel, chat_id, revised from outbox
           where revised is not null and chat_id is not null order by id desc limit $1""",
        _BATCH,
    )
    return [Revision(*row) for row in rows]


async def record_revised(db: Connection, revision: Revision) -> None:
    await db.execute(
        "update outbox set text = $2, revised = nullif(revised, $2) where key = $1",
        *(revision.key, revision.text),
    )


def _key(turns: str) -> str:
    """The outbox key of a turn's progress post."""
    return f"concat_ws(':', posts.chat_id, seat, '{PROGRESS}-' || {turns}.retries, 1)"
