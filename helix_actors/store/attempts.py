"""Attempts to deliver a turn. One is committed before Enter, and closed by a verdict."""

from collections.abc import Sequence

from attrs import frozen

from helix_actors.store import conversations, outbox, turns
from helix_actors.store.conversations import Turn
from helix_actors.store.database import Connection
from protocols import notices
from protocols.transcript import Progress, Trouble
from protocols.turn import ENTERED_FROM, GiveUp, Reply, State, TryAgain, Verdict


@frozen(kw_only=True)
class Attempt:
    account: str
    prompt: str
    transcript_offset: int
    shown: Sequence[int]
    offered_through: int


async def begin(db: Connection, turn: Turn, provider: str, attempt: Attempt) -> bool:
    """Say whether the prompt may go: not if its turn was stopped or edited meanwhile."""
    return bool(
        await db.fetchval(
            """with turn as (
                   update turns set state = 'delivering', changed_at = clock_timestamp()
                   where id = $1 and state = any($2)
                   and (select revision from posts where id = post_id) = $3
                   returning conversation_id
               ), conversation as (
                   update conversations set provider = $4, last_turn_id = $1
                   from turn where id = conversation_id
               )
               insert into attempts (turn_id, account, prompt, transcript_offset, shown,
                                     offered_through)
               select $1, $5, $6, $7, $8, $9 from turn returning true""",
            *(turn.id, list(ENTERED_FROM[State.DELIVERING]), turn.revision, provider),
            *(attempt.account, attempt.prompt, attempt.transcript_offset),
            *(attempt.shown, attempt.offered_through),
        )
    )


async def still_open(db: Connection, turn_id: int) -> Attempt | None:
    row = await db.fetchrow(
        """select account, prompt, transcript_offset, shown, offered_through from attempts
           where turn_id = $1 and ended_at is null""",
        turn_id,
    )
    return Attempt(**dict(row)) if row else None


async def prove(db: Connection, turn: Turn, provider_id: str | None) -> None:
    """The prompt has been seen in the transcript."""
    await db.execute(
        """with attempt as (
               update attempts set delivered_at = clock_timestamp()
               where turn_id = $1 and ended_at is null and delivered_at is null
           ), conversation as (
               update conversations set provider_id = $3 where id = $2 and provider_id is null
           )
           update turns set state = 'delivered', changed_at = clock_timestamp()
           where id = $1 and state = any($4)""",
        *(turn.id, turn.conversation.id, provider_id, list(ENTERED_FROM[State.DELIVERED])),
    )


async def settle(db: Connection, turn: Turn, progress: Progress, verdict: Verdict) -> None:
    """Close the open attempt, and commit whatever the room is owed for it."""
    conversation = turn.conversation
    # Some programs drop a prompt that ended in an error, and its background with it.
    absorbed = progress.delivered and not isinstance(progress.outcome, Trouble)
    async with db.transaction():
        if progress.delivered:
            await prove(db, turn, progress.provider_id)
        await _close(db, turn, str(verdict), absorbed)
        if progress.compacted:
            await conversations.forget_seen(db, conversation.id)
        match verdict:
            case Reply(parts):
                if moved := await turns.move(db, turn.id, State.ANSWERED):
                    await outbox.add_reply(db, moved.post_id, moved.seat, parts, turn.id)
            case GiveUp(reason, too_long):
                if moved := await turns.move(db, turn.id, State.FAILED, reason):
                    notice = notices.failed(moved.seat, reason, moved.retries)
                    await outbox.add_notice(db, moved.post_id, moved.seat, notice)
                if too_long:
                    await db.execute("update turns set too_long = true where id = $1", turn.id)
                    await conversations.rebuild(db, conversation.id)
            case TryAgain(approach):
                await db.execute("update turns set approach = $2 where id = $1", turn.id, approach)


async def _close(db: Connection, turn: Turn, ending: str, absorbed: bool) -> None:
    await db.execute(
        """with attempt as (
               update attempts set ended_at = clock_timestamp(), ending = $3
               where turn_id = $1 and ended_at is null returning shown, offered_through
           ), conversation as (
               update conversations set offered_through = attempt.offered_through,
                   remembers_after = coalesce(remembers_after, attempt.offered_through)
               from attempt where id = $2 and $4
           )
           insert into seen select $2, unnest(shown) from attempt where $4
           on conflict do nothing""",
        *(turn.id, turn.conversation.id, ending, absorbed),
    )
