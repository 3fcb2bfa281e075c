"""One seat in one room: takes its turns in order, on a terminal that is open while it is needed.

The pty and the watcher are never restarted alone. When either fails so does the conversation, and
the seat starts all three again.
"""

import logging
from collections.abc import Mapping
from contextlib import suppress

import trio
from attrs import define, frozen

from helix_actors.actors import launcher
from helix_actors.actors.courier import AccountReport, Courier
from helix_actors.actors.messages import OUTBOX, ROOMS, CaughtUp, Flush, Mail, Open
from helix_actors.actors.pair import TICK, Pair, Stuck
from helix_actors.actors.pty import Running
from helix_actors.bell import Bell
from helix_actors.errors import HelixError, Outage
from helix_actors.services import Services
from helix_actors.store import conversations, turns
from helix_actors.store.conversations import Turn
from helix_actors.terminal.terminal import ProgramExited
from protocols import notices
from protocols.notices import Notice
from protocols.transcript import Answer, Progress, Trouble
from protocols.turn import ACCOUNT_CAUSES
from protocols.vendor import Activity
from supervisors import ActorGone, Intensity, Policy, Request, Strategy, Supervisor, TooManyRestarts

_REFUSALS_BEFORE_REBUILD = 2
_FALSE_STARTS_ALLOWED = 4
_REOFFER_SECONDS = 5
_ROOM_RETRY_SECONDS = 0.05


@define
class Legacy:
    """What one life of a conversation leaves for the next. The seat keeps it."""

    turn_id: int | None = None
    """The turn in hand, which is to blame for a crash. With none, a crash is a false start."""
    false_starts: int = 0
    refusals: int = 0
    """The false starts in which the program exited of its own accord."""


@frozen
class Retire:
    """Close the terminal as soon as no turn is under way."""


@frozen
class CannotStart:
    """To the seat. With no conversation named, the cause would stop any."""

    reason: str
    conversation_id: int | None = None


class Attach(Request[None]):
    """Deliver nothing more. The operator's `Retire` follows, and takes what they typed with it."""


class Conversation(Supervisor):
    def __init__(
        self, services: Services, conversation_id: int, account: str, legacy: Legacy, retiring: bool
    ) -> None:
        super().__init__(Policy(Strategy.ONE_FOR_ALL, Intensity(0)))
        self._services, self._db = services, services.db
        self._id, self._account, self._legacy = conversation_id, account, legacy
        self._retiring = retiring
        self._room: str | None = None
        self._pair: Pair | None = None
        self._mail = Bell()
        self._told: set[Notice] = set()

    def start(self) -> None:
        super().start()
        self._courier = Courier(self._services, self.parent, self.root / OUTBOX, self._account)
        self.spawn(self._live)

    def receive(self, message: object) -> None:
        match message:
            case Mail():
                self._told.clear()  # a new message may need telling too
                self._mail.ring()
            case Activity() | Progress() | Running() if self._pair:
                self._pair.take(message)
            case Retire():
                self._retiring = True
                if self._legacy.turn_id is None:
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
            "turn": self._legacy.turn_id,
            "blocked_by": self._pair and self._pair.blocked_by,
        }

    async def _live(self) -> None:
        if await self._inherit():
            while not self._retiring and await self._take_next_turn():
                pass
        self.finish()

    async def _inherit(self) -> bool:
        """Settle what the last life left, and say whether this one can go on."""
        legacy, crash = self._legacy, self._crash_to_account_for()
        if isinstance(crash, ProgramExited) and self._is_account_trouble(crash.trouble):
            return False
        if crash and legacy.turn_id:
            await self._db.run(turns.count_failure, legacy.turn_id, self._explain(crash))
        elif crash:
            legacy.false_starts += 1
            legacy.refusals += isinstance(crash, ProgramExited) and crash.status >= 0
        turn = await self._db.run(conversations.next_turn, self._id)
        if crash and turn and legacy.false_starts >= _FALSE_STARTS_ALLOWED:
            screen = crash.screen if isinstance(crash, ProgramExited) else ""
            self._services.journal.record("seat.screen", turn.conversation.seat, screen, turn.id)
            self.parent.tell(CannotStart(self._explain(crash), self._id))
            return False
        legacy.turn_id = None
        if turn and self.predecessor:
            detail = self._explain(crash) if crash else str(self.predecessor)
            self._services.journal.record("turn.restarted", turn.conversation.seat, detail, turn.id)
        if turn:
            await self._wait_for_room(turn.message.channel_id)
            legacy.turn_id = turn.id
            await self._courier.recover(turn)
            legacy.turn_id = None
        return True

    async def _wait_for_room(self, channel_id: str) -> None:
        """What it has missed may change the mailbox: an edit, a deletion, a removal."""
        rooms = self.root / ROOMS
        while True:
            with suppress(ActorGone):
                return await (rooms / channel_id).ask(CaughtUp())
            rooms.tell(Open(channel_id))
            await trio.sleep(_ROOM_RETRY_SECONDS)

    async def _take_next_turn(self) -> bool:
        pair = self._pair
        if pair and pair.progress.compacted:
            await self._db.run(conversations.forget_seen, self._id)
        work = await self._db.run(conversations.next_with_context, self._id)
        if work is None:
            return pair is not None and await self._wait_for_mail(pair)
        turn, unseen = work
        if turn.is_void:
            await self._db.run(turns.drop_if_void, self._id)
            (self.root / OUTBOX).tell(Flush())
            return True
        if self._services.home.is_full():  # the program could not write its transcript
            await self._tell_room(notices.disk_full())
            await trio.sleep(TICK)
            return True
        if pair is None:
            return await self._open(turn)
        asked_at = trio.current_time()
        if not await self._reach_input_box(pair):
            return False
        if trio.current_time() - asked_at > TICK:  # the room has moved on meanwhile
            return True
        self._legacy.turn_id = turn.id
        outcome = await self._courier.carry(pair, turn, unseen)
        self._legacy.turn_id = None
        self.proven()
        if isinstance(outcome, Answer) and turn.is_alone and not self._retiring:
            return await self._wait_for_mail(pair)  # any newer turn has rung the bell
        # After trouble, a program may show a dialog, or have put the prompt back in its box.
        return not isinstance(outcome, Trouble)

    async def _open(self, turn: Turn) -> bool:
        conversation, legacy = turn.conversation, self._legacy
        self._room = conversation.channel.name
        resume = legacy.refusals < _REFUSALS_BEFORE_REBUILD
        try:
            start = launcher.prepare(self._services, conversation, self._account, resume=resume)
        except HelixError as error:
            self.parent.tell(CannotStart(str(error)))
            return False
        self._pair = pair = Pair(self, self._services, conversation.seat, start, self._tell_room)
        await pair.open()
        if not await self._reach_input_box(pair):
            return False
        legacy.false_starts = legacy.refusals = 0
        # Only now: had the program itself been at fault, the old conversation would be kept.
        if conversation.provider_id and not start.provider_id:
            await self._db.run(conversations.rebuild, self._id)
            self._services.journal.record(
                "conversation.rebuilt", conversation.seat, self._room, turn.id, logging.WARNING
            )
        return True

    async def _reach_input_box(self, pair: Pair) -> bool:
        trouble = await pair.reach_input_box()
        if trouble and not self._is_account_trouble(trouble):
            raise Stuck(trouble.detail)
        return trouble is None

    async def _wait_for_mail(self, pair: Pair) -> bool:
        """Say whether mail came before the terminal had been idle for too long."""
        close_at = trio.current_time() + self._services.config.limits.idle_minutes * 60
        while trio.current_time() < close_at or not self._close_if_free():
            with (
                self._services.slots.offering(self.ref.path, self._close_if_free),
                trio.move_on_after(_REOFFER_SECONDS),
            ):
                await self._mail.wait()
                return True
        return False

    def _close_if_free(self) -> bool:
        if free := self._pair is not None and not self._pair.is_in_use:
            self.finish()
        return free

    def _is_account_trouble(self, trouble: Trouble | None) -> bool:
        if found := trouble is not None and trouble.cause in ACCOUNT_CAUSES:
            self.parent.tell(AccountReport(self._account, trouble))
        return found

    def _crash_to_account_for(self) -> BaseException | None:
        error = self.predecessor.error if self.predecessor else None
        if isinstance(error, TooManyRestarts):
            error = error.__cause__
        return None if isinstance(error, Outage) or self._services.home.is_full() else error

    def _explain(self, crash: BaseException) -> str:
        if isinstance(crash, HelixError):
            return self._services.credentials.redact(str(crash))
        return f"Helix itself failed ({type(crash).__name__}; see `helix events`)"

    async def _tell_room(self, notice: Notice) -> None:
        if notice not in self._told:
            self._told.add(notice)
            await self._db.run(turns.tell_waiting, [self._id], notice)
            (self.root / OUTBOX).tell(Flush())
