"""Carries one turn from a conversation's mailbox to the outbox.

This is the happy path. Anything else ends the conversation's life, and the next life starts by
asking the transcript what became of the turn that was under way.
"""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import trio
from attrs import evolve, frozen

from helix_actors.actors.messages import (
    COUNCILS,
    HERALD,
    ORDERS,
    OUTBOX,
    Attend,
    Flush,
    Review,
    Stir,
)
from helix_actors.council import calls
from helix_actors.delivery import allowance
from helix_actors.delivery.handover import Handover
from helix_actors.delivery.leftovers import read_back
from helix_actors.engines import launcher
from helix_actors.engines.engine import Engine
from helix_actors.errors import Outage
from helix_actors.machines import folders
from helix_actors.services import Services
from helix_actors.store import attempts, councils, memory
from helix_actors.store.attempts import Attempt
from helix_actors.store.conversations import Conversation, Turn, Unseen
from helix_actors.store.outbox import Lane
from protocols.text import storable
from protocols.transcript import Answer, Cause, Progress, Trouble
from protocols.turn import (
    FAILURES_ALLOWED,
    Approach,
    GiveUp,
    Reply,
    State,
    TryAgain,
    Verdict,
    judge,
    set_aside,
)
from supervisors import Ref

_TIDY_SECONDS = 0.5
_LOGIN_SECONDS = 600


@frozen
class CannotStart:
    """To the seat: leave this conversation alone for a while."""

    reason: str
    conversation_id: int
    seconds: float = 60


@frozen
class AccountReport:
    """To the seat: how its account has just fared."""

    account: str
    trouble: Trouble | None
    credentials: frozenset[str] | None = None
    """Those that met the trouble, if that is known."""


@frozen
class Courier:
    _services: Services
    _seat: Ref
    _root: Ref
    _account: str
    _handover: Handover

    async def admit(self, turn: Turn) -> bool:
        """Reserve the turn's place in its budgets, or end it and tell the room why."""
        if why_not := await allowance.reserve(self._services, turn, self._account):
            await self._commit(turn, Progress(""), GiveUp(why_not), None)
        return why_not is None

    async def carry(self, engine: Engine, turn: Turn, unseen: Unseen) -> Answer | Trouble | None:
        """Make one attempt, on an engine that is ready, unless the turn has changed meanwhile."""
        try:
            return await self._attempt(engine, turn, unseen)
        except BaseException:  # a turn that is stopped comes to no commit
            await self._empty_inbox(turn)
            raise

    async def _attempt(self, engine: Engine, turn: Turn, unseen: Unseen) -> Answer | Trouble | None:
        services, provider = self._services, engine.provider
        if council_id := turn.conversation.council_id:
            brief = partial(calls.Brief, turn.conversation.seat, engine.remembers(turn))
            if (text := await calls.ask(self._root, council_id, brief)) is None:
                return None
            files = await services.db.run(councils.attachments, council_id)
            message = evolve(turn.message, text=text, files=files)
            turn = evolve(turn, message=message, last_was_dropped=False)
        written = await engine.write_prompt(turn, unseen)
        prompt = provider.spell(services.credentials.redact(written.text))
        if not engine.has_room_for(prompt):
            await services.db.run(memory.forget_seen, turn.conversation.id)
            engine.compact()
            return None
        attempt = Attempt(
            account=self._account,
            prompt=prompt,
            transcript_offset=await engine.expect(prompt),
            shown=[turn.revision, *unseen.revisions_of(written.shown)],
            offered_through=unseen.through,
        )
        if not await services.db.run(attempts.begin, turn, provider.name, attempt):
            return None
        began = trio.current_time()
        with engine.bench.serving(turn, lambda: engine.progress):
            on_screen = await engine.see_through(partial(self._prove, turn))
        progress = evolve(engine.progress, outcome=on_screen) if on_screen else engine.progress
        await self._settle(turn, progress, self._account, engine.delivered_at)
        seconds = trio.current_time() - began
        services.journal.metrics.attempt_seconds.labels(turn.conversation.seat).observe(seconds)
        services.journal.metrics.count_tokens(turn.conversation.seat, self._account, progress.usage)
        return progress.outcome

    async def recover(self, turn: Turn) -> None:
        """Settle an attempt that an earlier life left open. Its program must have ended."""
        attempt = await self._services.db.run(attempts.still_open, turn.id)
        # Beyond the allowance, it is reading the transcript that fails.
        if attempt and turn.failures <= FAILURES_ALLOWED:
            if turn.state is State.DELIVERED:
                turn = evolve(turn, approach=Approach.CONTINUE)
            progress = await read_back(self._services, turn.conversation, attempt)
            proven_at = datetime.now(UTC) if progress.delivered else None
            await self._settle(turn, progress, attempt.account, proven_at)
        elif verdict := set_aside(turn.failures, turn.last_failure):
            await self._commit(turn, Progress(""), verdict, None)

    async def _prove(self, turn: Turn, progress: Progress, at: datetime) -> None:
        await self._services.db.run(attempts.prove, turn, progress, at)
        (self._root / HERALD).tell(Stir())

    async def _settle(
        self, turn: Turn, progress: Progress, account: str, proven_at: datetime | None
    ) -> None:
        if launcher.login_host(self._services, turn.conversation, account):
            await launcher.learn_login(self._services, turn.conversation, account)
        progress = self._without_secrets(progress)
        post_length = self._services.chats.of(turn.message.channel_id).post_length
        is_cued = not turn.conversation.is_rooms
        verdict = judge(progress, turn.approach, post_length, may_be_silent=is_cued)
        if isinstance(verdict, TryAgain):
            verdict = set_aside(turn.failures, turn.last_failure) or verdict
        await self._commit(turn, progress, verdict, proven_at)
        match verdict:
            case Reply():
                self._seat.tell(AccountReport(account, None))
            case TryAgain(account_trouble=Trouble() as trouble):
                self._seat.tell(self.report(turn.conversation, account, trouble))

    def report(self, conversation: Conversation, account: str, trouble: Trouble) -> object:
        """For the seat. A login that has lapsed on another host says nothing of any other."""
        host = launcher.login_host(self._services, conversation, account)
        if host and trouble.cause is Cause.LOGGED_OUT:
            return CannotStart(launcher.login_cure(account, host), conversation.id, _LOGIN_SECONDS)
        return AccountReport(account, trouble, self._handover.credentials)

    async def _empty_inbox(self, turn: Turn) -> None:
        """If its host is away, the next turn will."""
        conversation = turn.conversation
        with trio.move_on_after(_TIDY_SECONDS, shield=True), suppress(Outage):
            machine = self._services.machine(conversation.workspace)
            await machine.run(folders.empty_inbox, conversation.berth)

    async def _commit(
        self, turn: Turn, progress: Progress, verdict: Verdict, proven_at: datetime | None
    ) -> None:
        seat = turn.conversation.seat
        claimed = await self._services.db.run(attempts.settle, turn, progress, verdict, proven_at)
        (self._root / OUTBOX).tell(Flush(Lane(turn.message.channel_id, seat), claimed))
        if council_id := turn.conversation.council_id:
            (self._root / COUNCILS / str(council_id)).tell(Review())
        if order_id := turn.conversation.order_id:
            (self._root / ORDERS).tell(Attend(order_id))
        await self._empty_inbox(turn)
        record = self._services.journal.record
        match verdict:
            case Reply():
                record("turn.answered", seat, turn_id=turn.id)
            case GiveUp(reason):
                record("turn.failed", seat, reason, turn.id, logging.WARNING)
            case TryAgain():
                record("turn.interrupted", seat, str(verdict), turn.id)

    def _without_secrets(self, progress: Progress) -> Progress:
        credentials = self._services.credentials
        for name, settings in self._services.config.accounts.items():
            if not settings.api_key_file:  # a key is known from the start, but a login changes
                self._services.credentials_now(name)
        match progress.outcome:
            case Answer(text):
                return evolve(progress, outcome=Answer(credentials.redact(text)))
            case Trouble(detail=detail) as trouble:
                cleaned = evolve(trouble, detail=credentials.redact(storable(detail)))
                return evolve(progress, outcome=cleaned)
        return progress
