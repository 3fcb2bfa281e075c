"""A conversation's hold on its two children: the pty and the watcher, as things to wait for."""

from contextlib import AsyncExitStack
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

import trio

from helix_actors.actors.pty import AwaitInputBox, Borrow, Look, Pty, Running, Sight, Submit
from helix_actors.actors.watcher import AtRest, Expect, Watcher
from helix_actors.bell import Bell
from helix_actors.engines.briefing import brief_for, with_files
from helix_actors.engines.engine import TICK, Engine, OnDelivery, TellRoom
from helix_actors.engines.launcher import Start
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store.conversations import Turn, Unseen
from helix_actors.tools.bench import Bench
from protocols import notices
from protocols.prompt import Prompt, compose
from protocols.transcript import Progress, Trouble
from protocols.vendor import Activity
from protocols.vigil import Alarm, Vigil
from supervisors import ActorGone, Child, Request, Supervisor

T = TypeVar("T")


class Stuck(HelixError):
    pass


class Pair(Engine):
    def __init__(
        self,
        owner: Supervisor,
        services: Services,
        seat: str,
        start: Start,
        bench: Bench,
        tell_room: TellRoom,
    ) -> None:
        super().__init__(
            start.vendor, bench, resumed=start.stage.provider_id is not None, has_key=start.has_key
        )
        self.start = start
        self.activity = Activity.STARTING
        self.pid: int | None = None
        self.attached = False
        self.blocked_by: str | None = None
        """The screen, while it shows something that Helix will not type into."""
        self._owner, self._services, self._seat, self._tell_room = owner, services, seat, tell_room
        self._news = Bell()

    async def is_in_use(self) -> bool:
        if self.attached or self.activity is not Activity.IDLE or self.pid is None:
            return True
        terminal = await self._ask("pty", Borrow())
        return await terminal.has_commands_running(self.start.stage.program) or self.attached

    def take(self, news: Activity | Progress | Running) -> None:
        match news:
            case Activity():
                self.activity = news
            case Progress() if news.prompt == self.progress.prompt:
                if news.delivered and not self.progress.delivered:
                    self.delivered_at = datetime.now(UTC)
                self.progress = news
            case Running(pid):
                self.pid = pid
        if self.activity is Activity.IDLE and self.progress.delivered and not self.progress.outcome:
            (self._owner.ref / "watcher").tell(AtRest())
        self._news.ring()

    async def open(self, stack: AsyncExitStack) -> None:
        start, slots = self.start, self._services.slots
        watcher = partial(Watcher, start)
        pty = partial(Pty, start, slots, self.bench.listed)
        self._owner.start_child(Child("watcher", watcher))
        self._owner.start_child(Child("pty", pty))
        while self.pid is None:
            with trio.move_on_after(TICK):
                await self._news.wait()
            if slots.is_kept_waiting(self._owner.ref.path):
                await self._tell_room(notices.no_terminal())

    async def get_ready(self) -> Trouble | None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._mind_the_wait)
            trouble = await self._ask("pty", AwaitInputBox())
            if self.attached:  # their leaving ends this life, and whatever they typed with it
                await trio.sleep_forever()
            nursery.cancel_scope.cancel()
        self.blocked_by = None
        return trouble

    async def write_prompt(self, turn: Turn, unseen: Unseen) -> Prompt:
        brief = brief_for(self._services, turn, unseen)
        return compose(await with_files(self._services, turn, brief, self.start.vendor))

    async def expect(self, prompt: str) -> int:
        self.progress, self.delivered_at = Progress(prompt), None
        return await self._ask("watcher", Expect(prompt))

    async def see_through(self, on_delivery: OnDelivery) -> Trouble | None:
        (self._owner.ref / "pty").tell(Submit(self.progress.prompt))
        vigil, seen = self._vigil(), self.progress
        while not await self._ends_within(TICK):
            sight = await self._ask("pty", Look())
            if self.progress.outcome:
                break
            if isinstance(sight.box, Trouble):
                return sight.box
            before, seen = seen, self.progress
            if self.delivered_at and not before.delivered:
                await on_delivery(seen, self.delivered_at)
            vigil = vigil if seen is before and not self.bench.askings else vigil.heard(seen)
            vigil = vigil.during_turn(TICK, self.activity, seen, self.start.vendor.compacts_unseen)
            await self._heed(vigil, sight)
        self.blocked_by = None
        return None

    async def _ends_within(self, seconds: float) -> bool:
        with trio.move_on_after(seconds):
            while not self.progress.outcome:
                await self._news.wait()
        return self.progress.outcome is not None

    async def _mind_the_wait(self) -> None:
        vigil = self._vigil()
        while True:
            await trio.sleep(TICK)
            sight = await self._ask("pty", Look())
            if self.attached:
                await self._tell_room(notices.attached())
            elif not isinstance(sight.box, Trouble):
                vigil = vigil.before_prompt(TICK, self.activity, sight.box)
                await self._heed(vigil, sight)

    async def _heed(self, vigil: Vigil, sight: Sight) -> None:
        redact = self._services.credentials.redact
        was_blocked = self.blocked_by is not None
        self.blocked_by = redact(sight.screen) if vigil.alarm is Alarm.BLOCKED else None
        match vigil.alarm:
            case Alarm.STUCK if not self.attached:
                raise Stuck(self._why_stuck(vigil))
            case Alarm.SILENT:
                await self._tell_room(notices.silent(vigil.patience))
            case Alarm.BLOCKED:
                if not was_blocked:
                    self._services.journal.record("seat.blocked", self._seat, sight.screen)
                await self._tell_room(notices.blocked(self._seat))

    def _why_stuck(self, vigil: Vigil) -> str:
        program = self.start.vendor.title
        if self.progress.outcome or not self.progress.prompt:
            return f"{program} did not come to an empty input box"
        if self.progress.delivered:
            return f"{program} went idle without ending the turn"
        return (
            f"the prompt did not show in {program}'s transcript within {vigil.deadline:g} seconds"
        )

    def _vigil(self) -> Vigil:
        limits = self._services.config.limits
        return Vigil(limits.delivery_seconds, limits.silence_seconds)

    async def _ask(self, child: str, request: Request[T]) -> T:
        try:
            return await (self._owner.ref / child).ask(request)
        except ActorGone:  # the owner is about to end too, with the child's own reason
            await trio.sleep_forever()
