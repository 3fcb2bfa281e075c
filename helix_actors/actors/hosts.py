"""An actor for each line to a remote workspace, while that is in use."""

import itertools
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import trio
from attrs import frozen

from helix_actors.actors.messages import PATIENT
from helix_actors.machines.lines import Lines
from helix_actors.services import Services
from supervisors import Actor, Child, Restart, Supervisor

if TYPE_CHECKING:
    from helix_actors.machines.line import Line

_LOOK_SECONDS = 1
_IDLE_LOOKS = 3
"""A few, so that one command after another shares a connection."""


@frozen
class _Dial:
    line: "Line"


class Hosts(Supervisor):
    def __init__(self, services: Services) -> None:
        super().__init__(PATIENT)
        self._lines = services.lines
        self._numbers = itertools.count(1)

    def start(self) -> None:
        super().start()
        self._lines.dial = lambda line: self.ref.tell(_Dial(line))

    def receive(self, message: object) -> None:
        if isinstance(message, _Dial):
            make = partial(OpenLine, self._lines, message.line)
            self.start_child(Child(str(next(self._numbers)), make, Restart.TEMPORARY))
        else:
            super().receive(message)


class OpenLine(Actor):
    """It is never restarted: whoever next needs the host dials again."""

    def __init__(self, lines: Lines, line: "Line") -> None:
        self._lines, self._line = lines, line

    def start(self) -> None:
        self.ready()
        self.spawn(self._serve)
        self.spawn(self._end_when_idle)

    def details(self) -> Mapping[str, object]:
        return {"host": self._line.host, "pid": self._line.pid}

    async def _serve(self) -> None:
        try:
            await self._line.serve()
        finally:
            self._lines.note_end(self._line)

    async def _end_when_idle(self) -> None:
        idle_looks = 0
        while idle_looks < _IDLE_LOOKS:
            await trio.sleep(_LOOK_SECONDS)
            idle_looks = 0 if self._lines.is_wanted(self._line) else idle_looks + 1
        self._line.end()
        self.finish()
