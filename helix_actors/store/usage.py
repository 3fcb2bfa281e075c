"""What attempts have cost. A trigger adds each to the day's totals when it is counted."""

from collections.abc import Sequence
from datetime import date

from attrs import fields_dict, frozen

from helix_actors.store import workspaces
from helix_actors.store.attempts import Attempt
from helix_actors.store.conversations import Conversation
from helix_actors.store.database import Connection
from helix_actors.store.reports import Report
from protocols.budgets import Facet
from protocols.chat import Channel, RoomKind
from protocols.transcript import Usage

_SPENT = """(select totals.*, rooms.name as room, input + output as tokens
             from {} as totals join rooms on rooms.id = room_id)"""
SPENT = _SPENT.format("usage")
"""Has a column for each facet. Its `tokens`, which budgets go by, leave out the cached."""
SPENT_BY_MONTH = _SPENT.format("(select * from monthly_usage where turns + input + output > 0)")
"""The same, with each month as its first day. A room that has moved leaves rows of zeros."""

FIGURES = ("turns", "tokens", "input", "output", "cached")
_SUMS = ", ".join(f"sum({name})::bigint as {name}" for name in FIGURES)


@frozen
class Uncounted:
    id: int
    turn_id: int
    attempt: Attempt
    conversation: Conversation
    """As it was when the attempt began."""


async def uncounted(db: Connection, conversation_id: int | None) -> list[Uncounted]:
    """All of one conversation's or, given none, the closed ones of every conversation."""
    rows = await db.fetch(
        f"""select a.*, conversation_id, seat, folder::text, chat_id, kind, name,
                  {workspaces.OF_ROOM} as workspace
           from attempts a join turns on turns.id = turn_id
           join conversations c on c.id = conversation_id join rooms on rooms.id = room_id
           where not counted and coalesce(c.id = $1, ended_at is not null)""",
        conversation_id,
    )
    return [
        Uncounted(
            row["id"],
            row["turn_id"],
            Attempt(**{name: row[name] for name in fields_dict(Attempt)}),
            Conversation(
                id=row["conversation_id"],
                seat=row["seat"],
                channel=Channel(row["chat_id"], RoomKind(row["kind"]), row["name"]),
                folder=row["folder"],
                generation=row["transcript_generation"],
                provider=row["transcript_provider"],
                provider_id=row["transcript_id"],
                workspace=workspaces.from_column(row["workspace"]),
            ),
        )
        for row in rows
    ]


async def count(db: Connection, attempt_id: int, usage: Usage) -> bool:
    """Say whether this was the first to count it."""
    return bool(
        await db.fetchval(
            """update attempts
               set counted = true, input_tokens = $2, output_tokens = $3, cached_tokens = $4
               where id = $1 and not counted returning true""",
            *(attempt_id, usage.input, usage.output, usage.cached),
        )
    )


async def totals(db: Connection, by: Facet | None, since: date) -> list[Report]:
    """By a facet, the largest first, or else by day."""
    rows = await db.fetch(
        f"""select {by or "day"} as name, {_SUMS} from {SPENT} as spent where day >= $1
            group by 1 order by {"tokens desc, turns desc," if by else ""} 1""",
        since,
    )
    return [dict(row) for row in rows]


async def daily(db: Connection, by: Facet, names: Sequence[str], since: date) -> list[Report]:
    """Each day's totals for these names and, under no name, for all the others."""
    rows = await db.fetch(
        f"""select day, case when {by} = any($2) then {by} end as name, {_SUMS}
            from {SPENT} as spent where day >= $1 group by 1, 2 order by 1, 2""",
        *(since, names),
    )
    return [dict(row) for row in rows]
