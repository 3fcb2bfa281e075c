"""What seats have asked of people, and what came of it."""

import hashlib
from collections.abc import Collection, Sequence

from helix_actors.store import outbox
from helix_actors.store.conversations import Turn
from helix_actors.store.database import Connection
from protocols import approvals
from protocols.approvals import Ruling, Verdict

_THEIR_TURNS = """requests join attempts on attempts.id = attempt_id
                  join turns on turns.id = turn_id"""
_RECENT = 10_000
"""Under a third of all codes, so that a free one is soon found."""


def digest(subject: str) -> str:
    """A command may hold a secret, and need only be recognised."""
    return hashlib.sha256(subject.encode(errors="surrogatepass")).hexdigest()


async def is_granted(db: Connection, turn: Turn, kind: str, subject: str) -> bool:
    return bool(
        await db.fetchval(
            f"""select true from {_THEIR_TURNS}
                where verdict = 'always' and subject = $4 and kind = $3
                and conversation_id = $1 and generation = $2 limit 1""",
            *(turn.conversation.id, turn.conversation.generation, kind, subject),
        )
    )


async def is_recent(db: Connection, code: str) -> bool:
    return bool(
        await db.fetchval(
            """select true from requests
               where code = $1 and id > (select max(id) from requests) - $2""",
            *(code, _RECENT),
        )
    )


async def add(
    db: Connection, turn: Turn, code: str, kind: str, subject: str, bodies: Sequence[str], how: str
) -> str | None:
    """Return the outbox key of its last post, unless the turn has ended."""
    seat, topic = turn.conversation.seat, f"ask-{code}"
    key = f"{turn.message.id}:{seat}:{topic}:{len(bodies)}"
    async with db.transaction():
        post_id = await db.fetchval(
            """with added as (
                    insert into requests (code, attempt_id, generation, kind, subject, outbox_key,
                                          body)
                    select $2, id, $3, $4, $5, $6, $7 from attempts
                    where turn_id = $1 and ended_at is null returning true
                )
                select post_id from turns, added where id = $1""",
            *(turn.id, code, turn.conversation.generation, kind, subject, key, bodies[-1]),
        )
        if post_id is None:
            return None
        await outbox.add_parts(db, post_id, seat, topic, [*bodies[:-1], f"{bodies[-1]}\n\n{how}"])
    return key


async def close(db: Connection, key: str, ruling: Ruling) -> bool:
    """Say whether the ruling stands: not if the request's attempt has ended, as by a stop."""
    return bool(await _close(db, ruling, "outbox_key = $4 and ended_at is null", key))


async def open_codes(db: Connection) -> set[str]:
    return {code for (code,) in await db.fetch("select code from requests where verdict is null")}


async def void(db: Connection, codes: Collection[str]) -> None:
    await _close(db, Ruling(Verdict.VOID), "code = any($4)", codes)


async def count_in(db: Connection, room_id: int, root: str) -> int:
    """How many requests there have ever been in a thread."""
    return int(
        await db.fetchval(
            f"""select count(*) from {_THEIR_TURNS} join posts on posts.id = post_id
                where room_id = $1 and root = $2""",
            *(room_id, root),
        )
    )


async def seat_of(db: Connection, room_id: int, code: str) -> str | None:
    seat: str | None = await db.fetchval(
        f"""select seat from {_THEIR_TURNS} join conversations c on c.id = conversation_id
            where code = $2 and room_id = $1 order by requests.id desc limit 1""",
        *(room_id, code),
    )
    return seat


async def _close(db: Connection, ruling: Ruling, which: str, argument: object) -> int:
    rows = await db.fetch(
        f"""with closed as (
                update requests set verdict = $1, decided_by = $2, decided_at = clock_timestamp()
                from attempts where attempts.id = attempt_id and verdict is null and {which}
                returning outbox_key, body
            ), edited as (
                update outbox set revised = body || $3 from closed where key = outbox_key
            )
            select from closed""",
        *(ruling.verdict, ruling.by, f"\n\n{approvals.outcome(ruling)}", argument),
    )
    return len(rows)
