"""An actor for each work order that runs. It decides nothing: the rules say what is next."""

import os
from collections.abc import Mapping
from functools import partial

import trio
from attrs import frozen

from helix_actors.actors.messages import PATIENT, SEATS, Attend, ClearAway, Mail, Review
from helix_actors.bell import Bell
from helix_actors.machines.ssh import Unreachable
from helix_actors.services import Services
from helix_actors.store import work
from helix_actors.store.work import Ending
from helix_actors.work import record
from helix_actors.work.foreman import Foreman
from helix_actors.work.sweeper import sweep
from protocols.notices import Notice
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event, Phase
from protocols.work.state import Order
from supervisors import Actor, Child, ChildExited, Restart, Supervisor

_TICK_SECONDS = 1


@frozen
class _Found:
    numbers: list[int]


class WorkOrders(Supervisor):
    def __init__(self, services: Services) -> None:
        super().__init__(PATIENT)
        self._services = services
        self._builds = trio.CapacityLimiter(max(os.cpu_count() or 0, 2))

    def start(self) -> None:
        super().start()
        self.coalesce(self._find)
        self.coalesce(self._sweep)

    def receive(self, message: object) -> None:
        match message:
            case Attend(number, interrupt=True) if self.is_alive(str(number)):
                self.restart_child(str(number))
            case Attend(number) if self.has_child(str(number)):
                (self.ref / str(number)).tell(Review())
            case Attend():
                self.coalesce(self._find)
            case ClearAway():
                self.coalesce(self._sweep)
            case _Found(numbers):
                for number in numbers:
                    if not self.has_child(str(number)):
                        make = partial(WorkOrder, self._services, number, self._builds)
                        self.start_child(Child(str(number), make, Restart.TRANSIENT))
            case ChildExited():
                super().receive(message)
                self.coalesce(self._find)  # others may have waited for it, or it was just resumed
            case _:
                super().receive(message)

    async def _find(self) -> _Found:
        return _Found(await self._services.db.run(work.needing_an_actor))

    async def _sweep(self) -> None:
        await sweep(self._services, self.root)


class WorkOrder(Actor):
    def __init__(self, services: Services, number: int, builds: trio.CapacityLimiter) -> None:
        self._services, self._db, self._number, self._builds = services, services.db, number, builds
        self._bell = Bell()
        self._task = ""
        self._awaited_since: dict[int, float] = {}

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        if not isinstance(message, Review):
            super().receive(message)
        self._bell.ring()

    def details(self) -> Mapping[str, object]:
        return {"task": self._task}

    async def _run(self) -> None:
        while task := rules.next_task(order := await self._db.run(work.load, self._number)):
            self._task = type(task).__name__.lower()
            try:
                if not await self._advance(order, task):
                    break
            except Unreachable as outage:
                notice = Notice(f"order-unreachable-{order.last}", f"The order waits: I {outage}.")
                await record.say(self._services, self.root, self._number, notice)
                raise
            self.proven()
        self.finish()

    async def _advance(self, order: Order, task: rules.Task | Event) -> bool:
        """Say whether there is more for this life to do."""
        foreman = Foreman(
            self._services, self.root, await self._db.run(work.place, order.id), order
        )
        event, message = None, ""
        try:
            match task:
                case rules.House():
                    event = await foreman.house()
                case rules.Begin():
                    if (event := await foreman.begin()) is None:
                        return False
                case rules.Ask(phase):
                    message = await foreman.brief(phase)
                    event = e.Cued(phase, order.opened.seats[phase])
                case rules.Await(cue):
                    if ending := await self._ending_of(cue):
                        event = await foreman.conclude(cue, ending)
                case rules.Run(phase):
                    async with self._builds:
                        event = await foreman.run(phase)
                case _:
                    event = task
        except Exception as error:
            assert isinstance(task, rules.Task)
            event = foreman.failure(task, error)
        if event:
            await record.enter(self._services, self.root, order.id, event, order.last, message)
        return True

    async def _ending_of(self, cue: e.Cued) -> Ending | None:
        """Only the Engineer is waited for without end."""
        if cue.turn not in self._awaited_since:
            self._awaited_since = {cue.turn: trio.current_time()}
            if self.predecessor:  # it may have died between a commit and its hint
                (self.root / SEATS / cue.seat).tell(Mail())
        if ending := await self._db.run(work.ending_of, cue.turn):
            return ending
        minutes = self._services.config.limits.phase_minutes
        is_late = trio.current_time() > self._awaited_since[cue.turn] + minutes * 60
        if is_late and cue.phase is not Phase.ENGINEER:
            return Ending(f"{cue.seat} did not finish within {minutes:g} minutes", "")
        with trio.move_on_after(_TICK_SECONDS):
            await self._bell.wait()
        return None
