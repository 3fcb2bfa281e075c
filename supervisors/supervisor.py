"""An actor that starts, restarts and stops others, by a policy."""

import itertools
import random
from collections import deque
from collections.abc import Callable, Iterable

import trio
from attrs import define, evolve, field, frozen
from attrs.validators import matches_re

from supervisors.actor import Actor
from supervisors.cell import Cell
from supervisors.lifecycle import ChildExited, ChildReady, Exit, Node, Reason, State
from supervisors.policy import Policy, Restart, Strategy


@frozen
class Child:
    name: str = field(validator=matches_re(r"[^/]+"))
    make: Callable[[], Actor]
    restart: Restart = Restart.PERMANENT


class TooManyRestarts(Exception):
    """A supervisor gave up. `__cause__` is the last child's error."""


@define(eq=False)
class _Slot:
    """A child's place, which outlasts each of its lives."""

    child: Child
    rank: int
    cell: Cell | None = None
    wanted: bool = True
    doomed: bool = False
    """This life must end, and its end is no failure."""
    backoff: trio.CancelScope | None = None
    started_at: float = 0
    failures_in_a_row: int = 0
    restarts: int = 0
    last_exit: Exit | None = None


@frozen
class _BackoffOver:
    slot: _Slot


class Supervisor(Actor):
    """Ready once its first children are, each started after the one before is ready.

    If one of those crashes before then, so does the supervisor, with the same error.
    """

    def __init__(self, policy: Policy, children: Iterable[Child] = ()) -> None:
        self._policy = policy
        self._slots: dict[str, _Slot] = {}
        self._ranks = itertools.count()
        self._restart_times: deque[float] = deque()
        for child in children:
            self._add(child)

    def start(self) -> None:
        self._advance()

    def receive(self, message: object) -> None:
        match message:
            case ChildReady():
                pass
            case ChildExited(name, ending):
                self._child_exited(self._slots[name], ending)
            case _BackoffOver(slot):
                slot.backoff = None
            case _:
                super().receive(message)
        self._advance()

    def child_nodes(self) -> tuple[Node, ...]:
        return tuple(map(_node, self._slots.values()))

    @property
    def child_names(self) -> list[str]:
        return list(self._slots)

    def has_child(self, name: str) -> bool:
        return name in self._slots

    def is_alive(self, name: str) -> bool:
        return name in self._slots and self._slots[name].cell is not None

    def start_child(self, child: Child) -> None:
        self._add(child)
        self._advance()

    def restart_child(self, name: str) -> None:
        """Give the child a new life now. This counts as no failure, and spares its siblings."""
        self._dismiss(self._slots[name], wanted=True)
        self._advance()

    def remove_child(self, name: str) -> None:
        """Stop the child for good. It is forgotten once it has ended."""
        self._dismiss(self._slots[name], wanted=False)
        self._advance()

    def _add(self, child: Child) -> None:
        if child.name in self._slots:
            raise ValueError(f"there is already a child named {child.name!r}")
        self._slots[child.name] = _Slot(child, next(self._ranks))

    def _dismiss(self, slot: _Slot, *, wanted: bool) -> None:
        slot.wanted, slot.doomed = wanted, slot.cell is not None
        if slot.backoff:
            slot.backoff.cancel()
            slot.backoff = None
        if not wanted and slot.cell is None:
            del self._slots[slot.child.name]

    def _child_exited(self, slot: _Slot, ending: Exit) -> None:
        assert slot.cell
        lived = trio.current_time() - slot.started_at
        if slot.cell.proven or lived >= self._policy.backoff.reset_after:
            slot.failures_in_a_row = 0
        slot.cell, slot.last_exit = None, ending
        if slot.doomed:
            self._dismiss(slot, wanted=slot.wanted)
        elif not slot.child.restart.follows(ending):
            self._dismiss(slot, wanted=False)
        elif ending.error and self.cell.state is State.STARTING:
            self.cell.stop(ending)
        else:
            self._check_intensity(slot, ending)
            self._plan_restart(slot)

    def _check_intensity(self, slot: _Slot, ending: Exit) -> None:
        if intensity := self._policy.intensity:
            now = trio.current_time()
            self._restart_times.append(now)
            while self._restart_times[0] <= now - intensity.seconds:
                self._restart_times.popleft()
            if len(self._restart_times) > intensity.restarts:
                raise TooManyRestarts(f"{slot.child.name}: {ending}") from ending.error

    def _plan_restart(self, failed: _Slot) -> None:
        for slot in self._policy.strategy.affected(list(self._slots.values()), failed):
            self._dismiss(slot, wanted=slot.wanted and slot.child.restart is not Restart.TEMPORARY)
        failed.failures_in_a_row += 1
        if delay := self._policy.backoff.delay(failed.failures_in_a_row, random.random()):
            failed.backoff = self.after(delay, _BackoffOver(failed))

    def _advance(self) -> None:
        """Take the next step towards what is wanted: stop from the end, then start from the top."""
        if self.cell.exit:
            return
        in_order = (
            self.cell.state is State.STARTING or self._policy.strategy is not Strategy.ONE_FOR_ONE
        )
        for slot in reversed(self._slots.values()):
            if slot.doomed and slot.cell:
                slot.cell.stop(Exit(Reason.SHUTDOWN))
                if in_order:
                    return
        for slot in self._slots.values():
            if slot.cell is None and slot.backoff is None:
                self._start(slot)
            if in_order and (slot.cell is None or slot.cell.state is not State.RUNNING):
                return
        self.ready()

    def _start(self, slot: _Slot) -> None:
        child = slot.child
        slot.cell = Cell(
            self.cell.runtime, child.name, child.make, self.cell, slot.rank, slot.last_exit
        )
        slot.started_at = trio.current_time()
        slot.restarts += slot.last_exit is not None


def _node(slot: _Slot) -> Node:
    node = slot.cell.snapshot() if slot.cell else Node(slot.child.name, State.RESTARTING)
    last_exit = str(slot.last_exit) if slot.last_exit else None
    return evolve(node, restarts=slot.restarts, last_exit=last_exit)
