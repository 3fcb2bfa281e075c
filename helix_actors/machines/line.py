"""A remote workspace's machine: errands, sent down one SSH connection."""

import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import NoReturn, cast

import trio

from helix_actors.errors import HelixError, root_cause
from helix_actors.machines import relay, ssh, wire
from helix_actors.machines.machine import Args, T
from helix_actors.machines.site import Site
from helix_actors.machines.ssh import Unreachable
from supervisors import Request

_CONNECT_SECONDS = 40
_CLOSE_SECONDS = 10


class RemoteCrash(Exception):
    """A fault in Helix's own code on the other host. The message is its traceback."""


class Line:
    """It connects once. After that has failed or ended, every call raises `Unreachable`."""

    def __init__(self, host: str, key: str, tools_port: int) -> None:
        self.host, self.key = host, key
        self.pid: int | None = None
        self.failure: Unreachable | None = None
        self.uses = 0
        """The errands and open things that would fail if it ended now."""
        self._tools_port = tools_port
        self._far_port = 0
        self._sender = wire.Sender()
        self._ids = itertools.count()
        self._awaited: dict[int, Request[wire.Answered]] = {}
        self._closings: dict[int, trio.Event] = {}
        self._settled = trio.Event()

    @property
    def has_connected(self) -> bool:
        return bool(self._far_port)

    async def run(self, errand: Callable[[Site, *Args], Awaitable[T]], *args: *Args) -> T:
        async with self._in_use():
            return cast("T", await self._call(errand, _full_name(errand), None, *args))

    @asynccontextmanager
    async def open(
        self, opener: Callable[[Site, *Args], AbstractAsyncContextManager[T]], *args: *Args
    ) -> AsyncIterator[T]:
        """On the way out it waits for the close, so that a program is reaped before it resumes."""
        asked = wire.Open(next(self._ids), _full_name(opener), list(map(wire.pack, args)))
        async with self._in_use():
            closed = self._closings[asked.id] = trio.Event()
            try:
                await self._ask(asked)
                yield cast("T", _Handle(self._call, asked.id, wire.opened_by(opener)))
            finally:
                self._sender.send(wire.End(asked.id))
                with trio.move_on_after(_CLOSE_SECONDS, shield=True):
                    await closed.wait()
                del self._closings[asked.id]

    async def tools_port(self) -> int:
        """Where programs on that host reach Helix's tools."""
        async with self._in_use():
            return self._far_port

    async def serve(self) -> NoReturn:
        try:
            async with (
                ssh.open_outpost(self.host, self.key) as pipes,
                trio.open_nursery() as nursery,
            ):
                self.pid = pipes.pid
                nursery.start_soon(self._write, pipes.outgoing)
                nursery.start_soon(self._beat)
                nursery.start_soon(self._relay)
                async for data in wire.frames(pipes.incoming, pipes.early):
                    self._take(wire.unpack(data, wire.Answered))
                await ssh.lost(self.host)
        except Exception as raised:
            error = root_cause(raised)
            self.end(
                error if isinstance(error, Unreachable) else Unreachable(self.host, str(error))
            )
            raise
        finally:
            self.end()

    def end(self, failure: Unreachable | None = None) -> None:
        self.failure = self.failure or failure or Unreachable(self.host, "the line was closed")
        self._settled.set()
        for request in self._awaited.values():
            request.refuse(self.failure)
        for closed in self._closings.values():
            closed.set()

    def _take(self, answer: wire.Answered) -> None:
        if request := self._awaited.get(answer.id):
            request.reply(answer)
        if isinstance(answer, wire.Closed) and answer.id in self._closings:
            self._closings[answer.id].set()

    async def _write(self, outgoing: trio.abc.SendStream) -> NoReturn:
        try:
            await self._sender.write_to(outgoing)
        except trio.BrokenResourceError:
            await ssh.lost(self.host)

    async def _beat(self) -> NoReturn:
        while True:
            await trio.sleep(wire.HEARTBEAT_SECONDS)
            await self._call(relay.beat, _full_name(relay.beat), None)

    async def _relay(self) -> NoReturn:
        """Its door is never closed: the outpost ends with the line."""
        await self._ask(asked := wire.Open(next(self._ids), _full_name(relay.listen), []))
        door = cast("relay.Door", _Handle(self._call, asked.id, relay.Door))
        self._far_port = await door.port()
        self._settled.set()
        await relay.forward(door, self._tools_port)

    @asynccontextmanager
    async def _in_use(self) -> AsyncIterator[None]:
        self.uses += 1
        try:
            if not self._settled.is_set():
                with trio.move_on_after(_CONNECT_SECONDS):
                    await self._settled.wait()
            if not self._settled.is_set():
                self.end(Unreachable(self.host, "it does not answer"))
            self._raise_if_ended()
            yield
        finally:
            self.uses -= 1

    async def _call(
        self, function: Callable[..., object], name: str, handle: int | None, *args: object
    ) -> object:
        asked = wire.Run(next(self._ids), name, list(map(wire.pack, args)), handle)
        return wire.unpack((await self._ask(asked)).value, wire.signature(function)[1])

    async def _ask(self, asked: wire.Run | wire.Open) -> wire.Result:
        self._raise_if_ended()
        request = self._awaited[asked.id] = Request()
        self._sender.send(asked)
        try:
            answer = await request.result()
        except trio.Cancelled:
            self._sender.send(wire.End(asked.id))
            raise
        finally:
            del self._awaited[asked.id]
        if isinstance(answer, wire.Result):
            return answer
        if isinstance(answer, wire.Failure):
            raise (RemoteCrash if answer.is_crash else HelixError)(answer.message)
        raise Unreachable(self.host, "its outpost is ending")

    def _raise_if_ended(self) -> None:
        if self.failure:
            raise self.failure.with_traceback(None)


class _Handle:
    """Stands in for what an opener gave on the other host."""

    def __init__(self, call: Callable[..., Awaitable[object]], number: int, kind: type) -> None:
        self._call, self._number, self._kind = call, number, kind

    def __getattr__(self, name: str) -> Callable[..., Awaitable[object]]:
        return partial(self._call, getattr(self._kind, name), name, self._number)


def _full_name(function: Callable[..., object]) -> str:
    return f"{function.__module__}:{function.__qualname__}"
