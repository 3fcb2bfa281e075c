"""Councils: finding them, and reading their records and their threads."""

from attrs import frozen

from helix_actors.store import posts
from helix_actors.store.database import Connection
from helix_actors.store.turns import IN_MAILBOX
from protocols.chat import Attachment, Post
from protocols.council import events
from protocols.council.events import Event
from protocols.council.state import Council

DIRECTIVE, COMMENT = "the council: a directive", "the council: a comment"
"""How a room routes the posts that it leaves to a council."""

SITTING = "phase in ('open', 'paused')"
_LISTENING = f"({SITTING} or summoned > attended)"
NEEDS_ACTOR = f"({_LISTENING} or owes_result)"


@frozen
class Place:
    id: int
    room_id: int
    channel: str
    room: str
    root: str


@frozen
class Heard:
    """A person's post in a council's thread."""

    id: int
    revision: int
    routing: str
    post: Post


@frozen
class Hearing:
    """What is new in a council's thread."""

    summoned: int | None
    """The count of its summonses, if the last is yet to be attended to."""
    is_gone: bool
    """The post that opened it is deleted, or its room has moved."""
    posts: list[Heard]


@frozen
class Rest:
    seat: str
    answered: bool
    tokens: int


async def needing_an_actor(db: Connection) -> list[Place]:
    return await _places(db, NEEDS_ACTOR)


async def place(db: Connection, council_id: int) -> Place | None:
    return next(iter(await _places(db, "councils.id = $1", council_id)), None)


async def listing(db: Connection, channel_id: str | None, limit: int) -> list[dict[str, object]]:
    rows = await db.fetch(
        """select councils.id, rooms.name as room, rooms.chat_id as channel, root as thread, phase,
                  left(question, 200) as question
           from councils join rooms on rooms.id = room_id
           where phase is not null and ($1::text is null or rooms.chat_id = $1)
           order by councils.id desc limit $2""",
        *(channel_id, limit),
    )
    return [dict(row) for row in reversed(rows)]


async def load(db: Connection, council_id: int) -> tuple[Council, list[Event]]:
    rows = await db.fetch(
        "select at, kind, fields from council_events where council_id = $1 order by number",
        council_id,
    )
    council, record = Council(), []
    for at, kind, fields in rows:
        record.append(events.decode(kind, fields))
        council = council.after(record[-1], at.timestamp())
    return council, record


async def begin_at(db: Connection, channel_id: str, post: str) -> int | None:
    """The council of a post's thread, once the room has captured that post."""
    post_id = await db.fetchval(
        """select id from posts
           where chat_id = $2 and room_id = (select id from rooms where chat_id = $1)""",
        *(channel_id, post),
    )
    return post_id and await posts.summon_council(db, post_id)


async def sits_in(db: Connection, room_id: int, root: str) -> bool:
    """Whether a council sits in that thread, or is about to."""
    of_thread = f"select true from councils where room_id = $1 and root = $2 and {_LISTENING}"
    return bool(await db.fetchval(of_thread, room_id, root))


async def hear(db: Connection, council: Place) -> Hearing:
    """`summoned` is read first, so it never vouches for a post that the rest has missed."""
    row = await db.fetchrow(
        """select nullif(summoned, attended), heard, phase is not null and (deleted or moved)
           from councils join posts on posts.id = post_id where councils.id = $1""",
        council.id,
    )
    assert row
    rows = await db.fetch(
        """select * from posts where room_id = $1 and root = $2 and revision > $3
           and author_kind = 'human' and not deleted order by revision""",
        *(council.room_id, council.root, row["heard"]),
    )
    found = [
        Heard(new["id"], new["revision"], new["routing"], posts.from_row(new, council.channel))
        for new in rows
    ]
    return Hearing(row[0], row[2], found)


async def mark_attended(db: Connection, council_id: int, summoned: int) -> None:
    await db.execute(
        "update councils set attended = $2 where id = $1 and attended < $2", council_id, summoned
    )


async def rests(db: Connection, council_id: int, seats: list[str]) -> list[Rest]:
    """Those of the seats whose last turn is over."""
    rows = await db.fetch(
        f"""select seat, state in ('answered', 'posted'), (
                select coalesce(sum(input_tokens + output_tokens), 0)::bigint from attempts
                where turn_id = turns.id)
            from conversations join turns on turns.id = cued_turn_id
            where council_id = $1 and seat = any($2) and not ({IN_MAILBOX})""",
        *(council_id, seats),
    )
    return [Rest(*row) for row in rows]


async def tokens_spent(db: Connection, council_id: int, council: Council) -> int:
    """In its latest sitting. Its record lacks those of the turns that were cut short."""
    tokens: int = await db.fetchval(
        """select coalesce(sum(input_tokens + output_tokens), 0)::bigint
           from conversations c join turns on conversation_id = c.id
           join attempts on turn_id = turns.id
           where council_id = $1 and began_at >= (
               select at from council_events where council_id = $1 and number = $2)""",
        *(council_id, council.began_after + 1),
    )
    return max(tokens, council.tokens)


async def owes_result(db: Connection, council_id: int) -> bool:
    return bool(await db.fetchval("select owes_result from councils where id = $1", council_id))


async def attachments(db: Connection, council_id: int) -> tuple[Attachment, ...]:
    """Those of its opening post."""
    files = await db.fetchval(
        "select files from councils join posts on posts.id = post_id where councils.id = $1",
        council_id,
    )
    return tuple(Attachment(*file) for file in files)


async def conversations(db: Connection, council_id: int) -> dict[str, int]:
    """By seat."""
    rows = await db.fetch("select seat, id from conversations where council_id = $1", council_id)
    return {row["seat"]: row["id"] for row in rows}


async def seats_elsewhere(db: Connection, council_id: int) -> list[str]:
    """The seats of the other open councils, once for each."""
    rows = await db.fetch(
        f"select unnest(roster) from councils where {SITTING} and phase = 'open' and id <> $1",
        council_id,
    )
    return [seat for (seat,) in rows]


async def _places(db: Connection, which: str, *arguments: object) -> list[Place]:
    rows = await db.fetch(
        f"""select councils.id, room_id, rooms.chat_id, rooms.name, root
            from councils join rooms on rooms.id = room_id where {which}""",
        *arguments,
    )
    return [Place(*row) for row in rows]
