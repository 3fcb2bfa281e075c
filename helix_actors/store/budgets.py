"""How budgets stand, and reserving a turn's place in them.

No balance is kept. A turn holds a reservation while it is unfinished or uncounted, so whatever
ends the turn releases it, and the statement that counts its cost does so in the same moment.
"""

from collections.abc import Sequence
from datetime import date

from helix_actors.store.database import Connection
from helix_actors.store.turns import IN_MAILBOX
from helix_actors.store.usage import SPENT, SPENT_BY_MONTH
from protocols.budgets import Budget, Period, Standing, refusal

_LOCK = 0x68656C6978_05
# A reservation need not wait for the disk: the commit of the attempt that follows it will.
_ONE_AT_A_TIME = f"set local synchronous_commit = off; select pg_advisory_xact_lock({_LOCK})"

_IS_COUNTED = "exists (select from attempts where turn_id = turns.id and counted)"

_UNDER_WAY = f"""(
    select turns.id, seat, rooms.name as room, author_name as person, {_IS_COUNTED} as is_counted,
           coalesce(case when state = 'queued' then reserved_on end, (
               select account from attempts where turn_id = turns.id order by id desc limit 1
           )) as account
    from turns join posts on posts.id = post_id
    join conversations c on c.id = conversation_id join rooms on rooms.id = c.room_id
    where turns.id = any(array(
        select id from turns where {IN_MAILBOX} and (state <> 'queued' or reserved_on is not null)
        union select turn_id from attempts where not counted)))"""


async def standings(
    db: Connection, budget: Budget, today: date, without_turn: int = 0
) -> dict[str, Standing]:
    """By whose share it is, for those that have drawn on it. An undivided budget's is ""."""
    share = f"concat_ws(' / ', {', '.join(budget.each) or 'null'})"
    within = "".join(f" and {facet} = any(${n})" for n, facet in enumerate(budget.only, start=3))
    spent = SPENT_BY_MONTH if budget.per is Period.MONTH else SPENT
    rows = await db.fetch(
        f"""select share, sum(turns)::bigint, sum(tokens)::bigint, sum(reserved), sum(under_way)
            from (select {share} as share, turns, tokens, 0 as reserved, 0 as under_way
                  from {spent} as spent where day >= $1 {within}
                  union all select {share}, 0, 0, (not is_counted)::integer, 1
                  from {_UNDER_WAY} as under_way where id <> $2 {within}) as drawn
            group by share order by share""",
        *(budget.per.start(today), without_turn, *budget.only.values()),
    )
    return {share: Standing(*figures) for share, *figures in rows}


async def reserve(
    db: Connection, turn_id: int, account: str, shares: Sequence[Budget], today: date
) -> str | None:
    """Reserve a queued turn's place in all of these, or in none. Return why not."""
    turn = await db.fetchrow(
        f"select reserved_on, {_IS_COUNTED} as is_counted from turns where id = $1", turn_id
    )
    assert turn
    if turn["reserved_on"] == account:
        return None
    async with db.transaction():
        await db.execute(_ONE_AT_A_TIME)
        drawn = []
        for share in shares:
            found = await standings(db, share, today, without_turn=turn_id)
            drawn.append((share, next(iter(found.values()), Standing())))
        why_not = refusal(drawn, today, is_counted=turn["is_counted"])
        await db.execute(
            "update turns set reserved_on = $2 where id = $1 and state = 'queued'",
            *(turn_id, None if why_not else account),
        )
    return why_not
