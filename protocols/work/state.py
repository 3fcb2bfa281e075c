"""Where a work order stands: its record, folded."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from attrs import evolve, field, frozen

from protocols.work import events as e
from protocols.work.events import Event, Phase
from protocols.work.reports import Audit, Stack, Trial

ON_A_COMMIT = (Phase.REVIEWER, Phase.SECURITY, Phase.PERFORMANCE)


class State(StrEnum):
    WAITING = "waiting"
    """For its channel, or for the orders that it builds on."""
    RUNNING = "running"
    READY = "ready"
    HELD = "held"
    """By its Reviewer, with no round left."""
    FAILED = "failed"
    STOPPED = "stopped"
    MERGED = "merged"


ACTIVE = (State.WAITING, State.RUNNING)


@frozen(kw_only=True)
class Order:
    id: int
    opened: e.Opened
    last: int = 1
    """The number of its latest event."""
    state: State = State.WAITING
    reason: str = ""
    """Why it has failed, or who stopped it."""
    is_housed: bool = False
    base: str = ""
    tip: str = ""
    cue: e.Cued | None = None
    """The turn that is under way."""
    steps: Sequence[str] = ()
    done: Sequence[e.Committed] = ()
    evidence: Mapping[int, str] = field(factory=dict)
    """What each step that is a fix is to put right."""
    rounds_left: int = 0
    stack: Stack | None = None
    approach: str = ""
    trial: Trial | None = None
    verdict: e.Judged | None = None
    audits: Mapping[Phase, Audit] = field(factory=dict)
    skipped: Mapping[Phase, str] = field(factory=dict)
    merged: e.Merged | None = None
    pushed: e.Pushed | None = None
    undone: Sequence[e.Undone] = ()

    @classmethod
    def of(cls, number: int, record: Sequence[Event]) -> "Order":
        opened, *rest = record
        assert isinstance(opened, e.Opened)
        order = cls(id=number, opened=opened, steps=opened.steps, rounds_left=opened.rounds)
        for event in rest:
            order = order.after(event)
        return order

    @property
    def branch(self) -> str:
        return branch_of(self.id, Phase.ENGINEER)

    @property
    def is_shipped(self) -> bool:
        return self.verdict is not None and self.verdict.ship and self.verdict.commit == self.tip

    def after(self, event: Event) -> "Order":
        return evolve(self, last=self.last + 1, **self._changes(event))

    def _changes(self, event: Event) -> dict[str, Any]:  # noqa: C901
        match event:
            case e.Housed():
                return {"is_housed": True}
            case e.Began(base):
                return {"state": State.RUNNING, "base": base, "tip": base}
            case e.Cued():
                return {"cue": event}
            case e.Planned(steps):
                return {"steps": steps}
            case e.Analyzed(stack):
                return {"stack": stack}
            case e.Designed(approach):
                return {"cue": None, "approach": approach}
            case e.Committed(commit=commit, base=base):
                return {"cue": None, "done": (*self.done, event), "base": base, **self._at(commit)}
            case e.Tried(trial):
                return {"trial": trial}
            case e.Judged():
                return {"verdict": event}
            case e.Audited(phase, audit):
                return {"audits": {**self.audits, phase: audit}}
            case e.Rested():
                return {"cue": None}
            case e.Skipped(phase, reason):
                steps = self.steps or (self.opened.request,)
                return {"cue": None, "steps": steps, "skipped": {**self.skipped, phase: reason}}
            case e.SentBack(step, evidence, by):
                return {
                    **self._resumed(),
                    **self._at(self.tip),
                    "steps": (*self.steps, step),
                    "evidence": {**self.evidence, len(self.steps) + 1: evidence},
                    "rounds_left": self.opened.rounds if by else self.rounds_left - 1,
                }
            case e.Finished():
                is_held = self.verdict is not None and not self.verdict.ship
                return {"state": State.HELD if is_held else State.READY}
            case e.Failed(reason):
                return {"state": State.FAILED, "reason": reason, "cue": None}
            case e.Stopped(by):
                return {"state": State.STOPPED, "reason": f"{by} stopped it", "cue": None}
            case e.Resumed():
                return self._resumed()
            case e.Merged():
                return {"state": State.MERGED, "merged": event}
            case e.Pushed():
                return {"pushed": event}
            case e.Undone(on_main=True):
                return {"undone": (*self.undone, event)}
            case e.Undone(by, commit=commit):
                stopped = {"state": State.STOPPED, "reason": f"{by} undid work in it"}
                return {"undone": (*self.undone, event), **stopped, **self._at(commit)}
        raise ValueError("an order is opened once")

    def _at(self, commit: str) -> dict[str, Any]:
        """Whatever was found about the last commit is void."""
        skipped = {phase: why for phase, why in self.skipped.items() if phase not in ON_A_COMMIT}
        return {"tip": commit, "trial": None, "verdict": None, "audits": {}, "skipped": skipped}

    def _resumed(self) -> dict[str, Any]:
        """What could not be run on its commit is tried again, as are tests that failed."""
        return {
            "state": State.RUNNING if self.base else State.WAITING,
            "reason": "",
            "rounds_left": self.opened.rounds,
            "trial": self.trial if self.trial and self.trial.passed else None,
            "audits": {phase: audit for phase, audit in self.audits.items() if not audit.gaps},
            "skipped": self._at(self.tip)["skipped"],
        }


def branch_of(number: int, phase: Phase) -> str:
    """Each seat that has a phase has a worktree. Only the Engineer's counts."""
    return f"helix/order/{number}" + ("" if phase is Phase.ENGINEER else f"-{phase}")
