"""One seat in one room: takes its turns in order, on an engine that is open while it is needed.

A vendor's pty and watcher are never restarted alone. When either fails so does the conversation,
and the seat starts all three again.
"""

import logging
from collections.abc import Mapping
from contextlib import AsyncExitStack, nullcontext, suppress

import trio
from attrs import frozen

from helix_actors.actors.messages import OUTBOX, Flush, Mail, Vacate
from helix_actors.actors.pty import Running
from helix_actors.actors.rooms import caught_up
from helix_actors.bell import Bell
from helix_actors.delivery.courier import CannotStart, Courier
from helix_actors.delivery.handover import Handover, crash_in, explain
from helix_actors.delivery.leftovers import count_leftovers
from helix_actors.engines.engine import TICK, Engine
from helix_actors.engines.outfitting import Outfitter
from helix_actors.engines.pair import Pair, Stuck
from helix_actors.errors import HelixError, Outage
from helix_actors.machines import staging
from helix_actors.profiles.personas import persona_of
from helix_actors.services import Services
from helix_actors.store import conversations, memory, turns
from helix_actors.store.conversations import Turn
from helix_actors.terminal.terminal import ProgramExited
from protocols import notices
from protocols.notices import Notice
from protocols.persona import Persona
from protocols.transcript import Answer, Progress, Trouble
from protocols.turn import ACCOUNT_CAUSES
from protocols.vendor import Activity
from supervisors import Intensity, Policy, Request, Strategy, Supervisor

_REOFFER_SECONDS = 5
_HOST_RETRY_SECONDS = 1


@frozen
class Retire:
    """Close the engine as soon as no turn is under way."""


class Attach(Request[None]):
    """Deliver nothing more. The operator's `Retire` follows, and takes what they typed with it."""


class Conversation(Supervisor):
    def __init__(
        self,
        services: Services,
        conversation_id: int,
        account: str,
        handover: Handover,
        retiring: bool,
    ) -> None:
        super().__init__(Policy(Strategy.ONE_FOR_ALL, Intensity(0)))
        self._services, self._db = services, services.db
        self._id, self._account, self._handover = conversation_id, account, handover
        self._retiring = retiring
        self._room: str | None = None
        self._in_council = False
        self._stored: conversations.Conversation | None = None
        self._generation = 0
        """The one that the engine was opened for."""
        self._persona: Persona | None = None
        """Likewise."""
        self._engine: Engine | None = None
        self._pair: Pair | None = None
        """The engine, if it is a terminal."""
        self._opened = AsyncExitStack()
        self._mail = Bell()
        self._told: set[Notice] = set()

    def start(self) -> None:
        super().start()
        self._courier = Courier(
            self._services, self.parent, self.root, self._account, self._handover
        )
        self.spawn(self._live)

    def receive(self, message: object) -> None:
        match message:
            case Mail():
                self._told.clear()  # a new message may need telling too
                self._mail.ring()
            case Activity() | Progress() | Running() if self._pair:
                self._pair.take(message)
            case Vacate(workspace_id):
                if (
                    workspace := self._stored and self._stored.workspace
                ) and workspace.id == workspace_id:
                    self.receive(Retire())
            case Retire():
                self._retiring = True
                if self._handover.turn_id is None:
                    self.finish()
            case Attach() if self._pair and self._pair.pid and not self._pair.attached:
                self._pair.attached = True
                message.reply(None)
            case Attach():
                message.refuse(HelixError("that terminal is not open, or somebody is attached"))
            case _:
                super().receive(message)

    def details(self) -> Mapping[str, object]:
        return {
            "room": self._room,
            "turn": self._handover.turn_id,
            "terminal": bool(self._pair and self._pair.pid),
            "blocked_by": self._pair and self._pair.blocked_by,
        }

    async def _live(self) -> None:
        async with self._opened:
            turn = await self._next_turn_within_reach()
            await count_leftovers(self._services, self._id)
            if turn and await self._account_for_last_life(turn):
                # What the room has missed may change the mailbox: an edit, a deletion, a removal.
                await caught_up(self.root, turn.message.channel_id)
                await self._recover()
                while not self._retiring and await self._take_next_turn():
                    pass
        self.finish()

    async def _next_turn_within_reach(self) -> Turn | None:
        """Wait for the workspace's host, and keep the line to it for the rest of this life."""
        while turn := await self._db.run(conversations.next_turn, self._id):
            self._stored = turn.conversation
            if (workspace := turn.conversation.workspace) is None:
                break
            try:
                await self._services.machine(workspace).run(staging.can_confine)
            except Outage as outage:
                if self._retiring:  # nobody is to wait for the host on this life's account
                    return None
                await self._tell_room(notices.unreachable(str(outage)))
                await trio.sleep(_HOST_RETRY_SECONDS)
            else:
                self._opened.enter_context(self._services.lines.keeping(workspace))
                break
        return turn

    async def _account_for_last_life(self, next_turn: Turn) -> bool:
        """Say whether this life can go on."""
        handover, seat, record = (
            self._handover,
            next_turn.conversation.seat,
            self._services.journal.record,
        )
        in_hand, handover.turn_id = handover.turn_id, None
        crash = None if self._services.home.is_full() else crash_in(self.predecessor)
        why = self._services.credentials.redact(explain(crash) if crash else str(self.predecessor))
        if self.predecessor:
            record("turn.restarted", seat, why, next_turn.id)
        if isinstance(crash, ProgramExited) and self._is_account_trouble(crash.trouble):
            return False
        if crash and in_hand:
            await self._db.run(turns.count_failure, in_hand, why)
        elif crash:
            handover.note_false_start(crash)
        if handover.is_hopeless:
            if isinstance(crash, ProgramExited):
                record("seat.screen", seat, crash.screen, next_turn.id)
            self.parent.tell(CannotStart(why, self._id))
        return not handover.is_hopeless

    async def _recover(self) -> None:
        if turn := await self._db.run(conversations.next_turn, self._id):
            self._handover.turn_id = turn.id
            await self._courier.recover(turn)
            self._handover.turn_id = None

    async def _take_next_turn(self) -> bool:
        engine = self._engine
        if engine and engine.progress.compacted:
            await self._db.run(memory.forget_seen, self._id)
        work = await self._db.run(conversations.next_with_context, self._id)
        if work is None:
            return engine is not None and await self._wait_for_mail()
        turn, unseen = work
        if not await self._may_start(turn):
            return True
        if engine is None:
            return await self._open(turn)
        if (
            self._key_was_replaced()
            or engine.bench.rack.is_stale
            or self._has_changed(turn.conversation)
        ):
            return False
        asked_at = trio.current_time()
        if not await self._get_ready(engine):
            return False
        if trio.current_time() - asked_at > TICK:  # the room has moved on meanwhile
            return True
        self._handover.turn_id = turn.id
        outcome = await self._courier.carry(engine, turn, unseen)
        self._handover.turn_id = None
        self.proven()
        if isinstance(outcome, Answer) and turn.is_alone and not self._retiring:
            return await self._wait_for_mail()  # any newer turn has rung the bell
        # After trouble, a program may show a dialog, or have put the prompt back in its box.
        return not isinstance(outcome, Trouble)

    async def _may_start(self, turn: Turn) -> bool:
        if turn.is_void:
            await self._db.run(turns.drop_if_void, self._id)
            (self.root / OUTBOX).tell(Flush())
            return False
        if self._services.home.is_full():  # the transcript could not be written
            await self._tell_room(notices.disk_full())
            await trio.sleep(TICK)
            return False
        return await self._courier.admit(turn)

    async def _open(self, turn: Turn) -> bool:
        self._stored = conversation = turn.conversation
        handover = self._handover
        self._room, self._generation = conversation.channel.name, conversation.generation
        chats, self._in_council = self._services.chats, conversation.council_id is not None
        if self._in_council:
            self._room = f"council-{conversation.council_id}"
        elif (chat := chats.of(conversation.channel.id)) is not chats.main:
            self._room += f" ({chat.name})"  # the other may have a room of that name
        handover.credentials = self._services.credentials_now(self._account)
        outfitter = Outfitter(self, self._services, self._account, self._opened, self._tell_room)
        try:
            self._persona = persona = persona_of(
                self._services, conversation.seat, conversation.workspace, self._account
            )
            engine = await outfitter.engine(conversation, persona, resume=handover.may_resume)
        except Outage:
            raise
        except HelixError as error:
            self.parent.tell(CannotStart(str(error), self._id))
            return False
        self._engine, self._pair = engine, engine if isinstance(engine, Pair) else None
        await engine.open(self._opened)
        if not await self._get_ready(engine):
            return False
        handover.note_start()
        # Only now: had the program itself been at fault, the old conversation would be kept.
        if conversation.provider_id and not engine.resumed:
            await self._db.run(memory.rebuild, self._id)
            self._generation += 1
            self._services.journal.record(
                "conversation.rebuilt", conversation.seat, self._room, turn.id, logging.WARNING
            )
        return True

    def _has_changed(self, conversation: conversations.Conversation) -> bool:
        """Since the engine was opened. A fault in a profile is for the next life to report."""
        with suppress(HelixError):
            persona = persona_of(
                self._services, conversation.seat, conversation.workspace, self._account
            )
            return (conversation.generation, persona) != (self._generation, self._persona)
        return True

    async def _get_ready(self, engine: Engine) -> bool:
        trouble = await engine.get_ready()
        if trouble and not self._is_account_trouble(trouble):
            raise Stuck(trouble.detail)
        return trouble is None

    async def _wait_for_mail(self) -> bool:
        """Say whether mail came before the engine had been idle for too long."""
        slots, path = self._services.slots, self.ref.path
        close_at = trio.current_time() + self._services.config.limits.idle_minutes * 60
        while True:
            has_mail = False
            with (
                trio.move_on_at(close_at) as wait,
                # A council keeps its terminals.
                nullcontext() if self._in_council else slots.offering(path, wait.cancel),
            ):
                await self._mail.wait()
                has_mail = True
            if not (has_mail or (self._engine and await self._engine.is_in_use())):
                return False
            slots.decline(path)
            with trio.move_on_after(_REOFFER_SECONDS):
                if not has_mail:
                    await self._mail.wait()
                return True

    def _key_was_replaced(self) -> bool:
        if not (self._engine and self._engine.has_key):
            return False
        now = self._services.credentials_now(self._account)
        return bool(now) and now != self._handover.credentials

    def _is_account_trouble(self, trouble: Trouble | None) -> bool:
        if not (self._stored and trouble and trouble.cause in ACCOUNT_CAUSES):
            return False
        self.parent.tell(self._courier.report(self._stored, self._account, trouble))
        return True

    async def _tell_room(self, notice: Notice) -> None:
        if notice not in self._told:
            self._told.add(notice)
            await self._db.run(turns.tell_waiting, [self._id], notice)
            (self.root / OUTBOX).tell(Flush())
