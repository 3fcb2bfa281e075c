"""One line for each remote workspace that is in use, and none for any other."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import trio

from protocols.workspace import Workspace

if TYPE_CHECKING:
    from helix_actors.machines.line import Line

_LONGEST_WAIT = 60


class Lines:
    def __init__(self, tools_port: int) -> None:
        self.dial: Callable[[Line], None] = lambda _: None
        """Set by the actor that runs them."""
        self._tools_port = tools_port
        self._lines: dict[str, Line] = {}
        self._kept = Counter[str]()
        self._failures: dict[str, tuple[int, float]] = {}
        """How many tries in a row have failed, and when the next may be made."""

    def to(self, workspace: Workspace) -> "Line":
        """Until it is time to try again, this is the line that failed."""
        from helix_actors.machines.line import Line  # which most daemons never need

        assert workspace.host
        line, (_, next_try) = self._lines.get(workspace.key), self._failures_of(workspace.key)
        if line is None or (line.failure and trio.current_time() >= next_try):
            line = self._lines[workspace.key] = Line(
                workspace.host, workspace.key, self._tools_port
            )
            self.dial(line)
        return line

    def is_up(self, workspace: Workspace) -> bool:
        line = self._lines.get(workspace.key)
        return line is not None and line.has_connected and not line.failure

    def is_wanted(self, line: "Line") -> bool:
        return bool(line.uses or self._kept[line.key])

    @contextmanager
    def keeping(self, workspace: Workspace) -> Iterator[None]:
        self._kept[workspace.key] += 1
        try:
            yield
        finally:
            self._kept -= Counter([workspace.key])

    def note_end(self, line: "Line") -> None:
        """A host that keeps refusing is asked less and less often, or it might ban the daemon."""
        if line.has_connected:
            self._failures.pop(line.key, None)
        else:
            count = self._failures_of(line.key)[0] + 1
            wait = min(2 ** (count - 1), _LONGEST_WAIT)
            self._failures[line.key] = count, trio.current_time() + wait

    def forgive(self, workspace: Workspace) -> None:
        self._failures.pop(workspace.key, None)

    def _failures_of(self, key: str) -> tuple[int, float]:
        return self._failures.get(key, (0, 0))
