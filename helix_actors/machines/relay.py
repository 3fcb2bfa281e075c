"""Helix's tools and hooks, on the other host's loopback.

They go down the line itself, so they need no forwarding that an SSH server might forbid or expose.
"""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

import trio

from helix_actors.machines.site import Site

_LOOPBACK = "127.0.0.1"
_HUNG_UP = (trio.BrokenResourceError, trio.ClosedResourceError, KeyError)


class Streams:
    """Connections that are known by their numbers, so that they can be used from another host."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._streams: dict[int, trio.SocketStream] = {}

    def _keep(self, stream: trio.SocketStream) -> int:
        self._streams[number := next(self._numbers)] = stream
        return number

    async def receive(self, number: int) -> bytes:
        with suppress(*_HUNG_UP):
            return await self._streams[number].receive_some()
        return b""

    async def send(self, number: int, data: bytes) -> None:
        with suppress(*_HUNG_UP):
            await self._streams[number].send_all(data)

    async def close(self, number: int) -> None:
        await self._streams.pop(number).aclose()


class Door(Streams):
    def __init__(self, listener: trio.SocketListener) -> None:
        super().__init__()
        self._listener = listener

    async def port(self) -> int:
        return int(self._listener.socket.getsockname()[1])

    async def accept(self) -> int:
        return self._keep(await self._listener.accept())


@asynccontextmanager
async def listen(_: Site) -> AsyncIterator[Door]:
    (listener,) = await trio.open_tcp_listeners(0, host=_LOOPBACK)
    async with listener:
        yield Door(listener)


async def beat(_: Site) -> None:
    """Shows both ends that the other is still there."""


async def forward(door: Door, port: int) -> NoReturn:
    async with trio.open_nursery() as nursery:
        while True:
            nursery.start_soon(_put_through, door, await door.accept(), port)
    raise AssertionError


async def _put_through(door: Door, caller: int, port: int) -> None:
    """Either side's hang-up ends both, which is how a call to a tool is cancelled."""

    async def inwards() -> None:
        with suppress(trio.BrokenResourceError):
            while data := await door.receive(caller):
                await tools.send_all(data)
        nursery.cancel_scope.cancel()

    async with await trio.open_tcp_stream(_LOOPBACK, port) as tools, trio.open_nursery() as nursery:
        nursery.start_soon(inwards)
        with suppress(trio.BrokenResourceError):
            async for data in tools:
                await door.send(caller, bytes(data))
        nursery.cancel_scope.cancel()
    await door.close(caller)
