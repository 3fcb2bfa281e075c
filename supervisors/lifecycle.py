"""The states that an actor passes through, and how its end is reported."""

from collections.abc import Callable, Mapping
from enum import StrEnum

from attrs import field, frozen


class State(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    STOPPING = "stopping"
    RESTARTING = "restarting"
    """Not alive, and due to start: after its backoff, or once the child before it is ready."""
    STOPPED = "stopped"


class Reason(StrEnum):
    NORMAL = "normal"
    """It had finished its work."""
    SHUTDOWN = "shutdown"
    """Its supervisor stopped it."""
    CRASH = "crash"


@frozen
class Exit:
    reason: Reason
    error: BaseException | None = None

    @classmethod
    def crash(cls, error: BaseException) -> "Exit":
        while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
            error = error.exceptions[0]
        return cls(Reason.CRASH, error)

    def __str__(self) -> str:
        return f"{type(self.error).__name__}: {self.error}" if self.error else self.reason


@frozen
class ChildReady:
    name: str


@frozen
class ChildExited:
    """Sent once the child, its tasks and all its descendants have ended."""

    name: str
    exit: Exit


@frozen
class Node:
    """One actor in a snapshot of the tree."""

    name: str
    state: State
    details: Mapping[str, object] = field(factory=dict)
    children: tuple["Node", ...] = ()
    restarts: int = 0
    last_exit: str | None = None

    def at(self, path: str) -> "Node":
        """The descendant at that path. One that is not there shows as stopped and empty."""
        name, _, rest = path.partition("/")
        child = next((c for c in self.children if c.name == name), Node(name, State.STOPPED))
        return child.at(rest) if rest else child


Observer = Callable[[str, Exit | None], None]
"""Called with an actor's path when it is ready (None), and when it has ended."""
