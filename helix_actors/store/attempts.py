"""Attempts to deliver a turn. One is committed before Enter, and closed by a verdict."""

from collections.abc import Sequence
from contextlib import nullcontext
from datetime import datetime

from attrs import frozen

from helix_actors.store import memory, outbox
from helix_actors.store.conversations import Turn
from helix_actors.store.database import Connection
from helix_actors.store.outbox import Parcel
from protocols import notices
from protocols.transcript import Progress, Trouble
from protocols.turn import ENTERED_FROM, MAILBOX, Approach, GiveUp, Reply, State, TryAgain, Verdict


@frozen(kw_only=True)
class Attempt:
    account: str
    prompt: str
    transcript_offset: int
    shown: Sequence[int]
    offered_through: int


async def begin(db: Connection, turn: Turn, provider: str, attempt: Attempt) -> bool:
    """Say whether the prompt may go: not after a stop, an edit or a new start meanwhile."""
    return bool(
        await db.fetchval(
            """with turn as (
                   update turns set state = 'delivering', changed_at = clock_timestamp()
                   where id = $1 and state = any($2)
                   and (select revision from posts where id = post_id) = $3
                   and (select generation from conversations where id = conversation_id
                        for no key update) = $10
                   returning conversation_id
               ), conversation as (
                   update conversations set provider = $4, last_turn_id = $1
                   from turn where id = conversation_id
               )
               insert into attempts (turn_id, account, prompt, transcript_offset, shown,
                                     offered_through, transcript_provider, transcript_generation,
                                     transcript_id)
               select $1, $5, $6, $7, $8, $9, $4, $10, $11 from turn returning true""",
            *(turn.id, list(ENTERED_FROM[State.DELIVERING]), turn.revision, provider),
            *(attempt.account, attempt.prompt, attempt.transcript_offset),
            *(attempt.shown, attempt.offered_through),
            *(turn.conversation.generation, turn.conversation.provider_id),
        )
    )


async def still_open(db: Connection, turn_id: int) -> Attempt | None:
    row = await db.fetchrow(
        """select account, prompt, transcript_offset, shown, offered_through from attempts
           where turn_id = $1 and ended_at is null""",
        turn_id,
    )
    return Attempt(**dict(row)) if row else None


async def prove(db: Connection, turn: Turn, progress: Progress, at: datetime) -> None:
    """The prompt has been seen in the transcript, and its turn goes on."""
    await db.execute(
        """with attempt as (
               update attempts set delivered_at = $5 where turn_id = $1 and ended_at is null
               returning true
           ), conversation as (
               update conversations set provider_id = $3 from attempt
               where id = $2 and provider_id is null
           )
           update turns set state = 'delivered', changed_at = clock_timestamp()
           where id = $1 and state = any($4)""",
        *(turn.id, turn.conversation.id, progress.provider_id),
        *(list(ENTERED_FROM[State.DELIVERED]), at),
    )


async def settle(
    db: Connection, turn: Turn, progress: Progress, verdict: Verdict, delivered_at: datetime | None
) -> Parcel | None:
    """Close the open attempt, and commit what the room is owed. Return any post that is claimed."""
    too_long = isinstance(verdict, GiveUp) and verdict.too_long
    async with db.transaction() if too_long or progress.compacted else nullcontext():
        first = await db.fetchrow(
            _SETTLE,
            *_consequences(turn, progress, verdict),
            *(turn.id, turn.conversation.id, turn.conversation.seat, list(MAILBOX)),
            *(str(verdict), delivered_at, too_long),
            progress.provider_id if progress.delivered else None,
            # Some programs drop a prompt that ended in an error, and its background with it.
            progress.delivered and not isinstance(progress.outcome, Trouble),
            *(progress.usage.input, progress.usage.output, progress.usage.cached),
        )
        if too_long:
            await memory.rebuild(db, turn.conversation.id)
        elif progress.compacted:
            await memory.forget_seen(db, turn.conversation.id)
    return Parcel(*first) if first and first["sends"] else None


def _consequences(
    turn: Turn, progress: Progress, verdict: Verdict
) -> tuple[State, str | None, Approach, str, Sequence[str]]:
    """The turn's next state, its reason and approach, and the topic and texts of what is posted."""
    match verdict:
        case Reply([]):
            return State.POSTED, None, turn.approach, notices.REPLY, []
        case Reply(parts):
            return State.ANSWERED, None, turn.approach, notices.REPLY, parts
        case GiveUp(reason):
            may_retry = turn.conversation.is_rooms and not verdict.is_final
            notice = notices.failed(
                turn.conversation.seat if may_retry else None, reason, turn.retries
            )
            return State.FAILED, reason, turn.approach, notice.topic, [notice.text]
        case TryAgain(approach):
            return (
                State.DELIVERED if progress.delivered else State.DELIVERING,
                None,
                approach,
                "",
                [],
            )


# One statement, because the answer waits for it. An attempt that a stop has just closed is only
# counted. One that was read back after a crash has been counted already.
_SETTLE = f"""
    with closed as (
        update attempts
        set ended_at = coalesce(ended_at, clock_timestamp()), ending = coalesce(ending, $10),
            delivered_at = coalesce(delivered_at, $11),
            counted = true, input_tokens = greatest(input_tokens, $15),
            output_tokens = greatest(output_tokens, $16),
            cached_tokens = greatest(cached_tokens, $17)
        where turn_id = $6 and (ended_at is null or not counted)
        returning shown, offered_through, ending
    ), attempt as (
        select * from closed where ending = $10
    ), conversation as (
        update conversations c set provider_id = coalesce(provider_id, $13),
            offered_through = case when $14 then attempt.offered_through else c.offered_through end,
            remembers_after = coalesce(
                remembers_after, case when $14 then attempt.offered_through end)
        from attempt where id = $7
    ), shown as (
        insert into seen select $7, unnest(shown) from attempt where $14 on conflict do nothing
    ), owed as (
        update turns set state = $1, reason = coalesce($2, reason), approach = $3, too_long = $12,
            changed_at = clock_timestamp()
        where id = $6 and state = any($9)
        returning post_id, case when $1 = 'answered' then id end as turn_id,
                  $8::text as seat, $4::text as topic, $5::text[] as parts
    )
    {outbox.ADD_OWED}
"""
