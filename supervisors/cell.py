"""One life of one actor: its mailbox, tasks and children, and the order in which they end.

Whatever stops an actor, its tasks are cancelled and awaited, then its children stop from last to
first, and only then is its parent told. So a replacement never overlaps what it replaces.
"""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import trio
from attrs import define, field, frozen

from supervisors.lifecycle import ChildExited, ChildReady, Exit, Node, Observer, Reason, State
from supervisors.pump import Mailbox, Pump
from supervisors.request import ActorGone, Request

if TYPE_CHECKING:
    from supervisors.actor import Actor

T = TypeVar("T")


@define
class Runtime:
    """What the cells of one tree share."""

    pump: Pump
    nursery: trio.Nursery
    observer: Observer
    living: dict[str, "Cell"] = field(factory=dict)


@frozen
class Ref:
    """An actor's place in the tree. It reaches whichever life is current, so it can be kept."""

    _runtime: Runtime = field(repr=False, eq=False)
    path: str

    def __truediv__(self, name: str) -> "Ref":
        return Ref(self._runtime, f"{self.path}/{name}".lstrip("/"))

    def tell(self, message: object) -> None:
        """Send a message. It is lost if the actor is not alive."""
        if cell := self._runtime.living.get(self.path):
            cell.mailbox.put(message)

    async def ask(self, request: Request[T]) -> T:
        """Send a request and wait for its reply. Raises `ActorGone` if none can come."""
        cell = self._runtime.living.get(self.path)
        if cell is None or cell.exit:
            raise ActorGone(f"{self.path} is not running")
        cell.awaited.add(request)
        try:
            cell.mailbox.put(request)
            return await request.result()
        finally:
            cell.awaited.discard(request)

    async def snapshot(self) -> Node:
        """The actor and all beneath it, once it has handled what was sent before."""
        return await self.ask(_Describe())


class _Describe(Request[Node]):
    pass


@frozen
class _Start:
    make: Callable[[], "Actor"]


class Cell:
    def __init__(
        self,
        runtime: Runtime,
        name: str,
        make: Callable[[], "Actor"],
        parent: "Cell | None" = None,
        rank: int = 0,
        predecessor: Exit | None = None,
    ) -> None:
        self.runtime = runtime
        self.name = name
        self.parent = parent
        self.rank = rank
        self.predecessor = predecessor
        self.ref: Ref = parent.ref / name if parent else Ref(runtime, "")
        self.state = State.STARTING
        self.exit: Exit | None = None
        self.proven = False
        self.awaited: set[Request[Any]] = set()
        self.asked_again: dict[object, bool] = {}
        """For each coalesced task, whether it is to run once more."""
        self.settled = trio.Event()
        """Set when the actor is ready, or has ended without being so."""
        self.ended = trio.Event()
        self._actor: Actor | None = None
        self._tasks: set[trio.CancelScope] = set()
        self._children: dict[Mailbox, Cell] = {}
        self.mailbox: Mailbox = Mailbox(runtime.pump, self, parent.mailbox if parent else None)
        if parent:
            parent._children[self.mailbox] = self
        runtime.living[self.ref.path] = self
        self.mailbox.put(_Start(make))

    def ready(self) -> None:
        if self.state is State.STARTING:
            self.state = State.RUNNING
            self.settled.set()
            self.runtime.observer(self.ref.path, None)
            if self.parent:
                self.parent.mailbox.put(ChildReady(self.name))

    def spawn(self, work: Callable[[], Awaitable[object]]) -> trio.CancelScope:
        scope = trio.CancelScope()
        if not self.exit:
            self._tasks.add(scope)
            self.runtime.nursery.start_soon(self._run, work, scope, name=self.ref.path)
        return scope

    def stop(self, ending: Exit) -> None:
        """Begin to stop. The first reason given stands."""
        if self.exit:
            return
        self.exit, self.state = ending, State.STOPPING
        for request in self.awaited:
            request.refuse(ActorGone(f"{self.ref.path} ended: {ending}"))
        for scope in self._tasks:
            scope.cancel()
        self._wind_down()

    def snapshot(self) -> Node:
        if self._actor is None:
            return Node(self.name, self.state)
        return Node(self.name, self.state, self._actor.details(), self._actor.child_nodes())

    def deliver(self, message: object) -> None:
        if self.exit:
            return
        try:
            if isinstance(message, _Start):
                self._actor = message.make()
                self._actor.cell = self
                self._actor.start()
            elif isinstance(message, _Describe):
                message.reply(self.snapshot())
            elif self._actor:
                self._actor.receive(message)
        except Exception as error:
            self.stop(Exit.crash(error))

    def child_closed(self, mailbox: Mailbox) -> None:
        child = self._children.pop(mailbox)
        assert child.exit
        if self.exit:
            self._wind_down()
        else:
            self.deliver(ChildExited(child.name, child.exit))

    def closed(self) -> None:
        self.state = State.STOPPED
        del self.runtime.living[self.ref.path]
        self.settled.set()
        self.ended.set()
        self.runtime.observer(self.ref.path, self.exit)

    async def _run(self, work: Callable[[], Awaitable[object]], scope: trio.CancelScope) -> None:
        try:
            with scope:
                if (result := await work()) is not None:
                    self.mailbox.put(result)
        except Exception as error:
            self.stop(Exit.crash(error))
        finally:
            self._tasks.remove(scope)
            if self.exit:
                self._wind_down()

    def _wind_down(self) -> None:
        if self._tasks:
            return
        if self._children:
            max(self._children.values(), key=lambda child: child.rank).stop(Exit(Reason.SHUTDOWN))
        else:
            self.mailbox.close()
