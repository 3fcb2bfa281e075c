"""The base class of every actor."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVarTuple

import trio

from supervisors.cell import Cell, Ref
from supervisors.lifecycle import Exit, Node, Reason

Args = TypeVarTuple("Args")


class Actor:
    """Handlers are synchronous and short. What waits runs in a task, started with `spawn`.

    An exception in a handler or a task ends the actor, once, with that exception as its reason.
    """

    cell: Cell
    """Set by the runtime before `start`."""

    def start(self) -> None:
        """The first handler. An override calls `ready`, now or from a task."""
        self.ready()

    def receive(self, message: object) -> None:
        """Handle one message. An override passes on those that it does not know."""
        raise TypeError(f"{type(self).__name__} does not take {type(message).__name__}")

    def details(self) -> Mapping[str, object]:
        """What a snapshot of the tree shows beside the actor's state."""
        return {}

    def child_nodes(self) -> tuple[Node, ...]:
        return ()

    @property
    def ref(self) -> Ref:
        return self.cell.ref

    @property
    def parent(self) -> Ref:
        return (self.cell.parent or self.cell).ref

    @property
    def root(self) -> Ref:
        return Ref(self.cell.runtime, "")

    @property
    def predecessor(self) -> Exit | None:
        """How the life before this one ended."""
        return self.cell.predecessor

    def ready(self) -> None:
        """Let the supervisor go on to start whatever depends on this actor."""
        self.cell.ready()

    def proven(self) -> None:
        """Say that real work got done, so that the next restart needs no backoff."""
        self.cell.proven = True

    def spawn(self, work: Callable[[*Args], Awaitable[object]], *args: *Args) -> trio.CancelScope:
        """Run a task until the actor ends. A result other than None arrives as a message."""
        return self.cell.spawn(partial(work, *args))

    def coalesce(self, work: Callable[[*Args], Awaitable[object]], *args: *Args) -> None:
        """Like `spawn`, but any number of equal calls while it runs make it run just once more."""
        key, asked_again = (work, args), self.cell.asked_again

        async def run() -> None:
            while asked_again[key]:
                asked_again[key] = False
                if (result := await work(*args)) is not None:
                    self.cell.mailbox.put(result)
            del asked_again[key]

        if key not in asked_again:
            self.spawn(run)
        asked_again[key] = True

    def after(self, seconds: float, message: object) -> trio.CancelScope:
        async def wait() -> object:
            await trio.sleep(seconds)
            return message

        return self.spawn(wait)

    def finish(self) -> None:
        self.cell.stop(Exit(Reason.NORMAL))
