"""`helix outpost`: the far end of a remote workspace. It runs errands while its line lasts.

It keeps no state but the workspace's files, and every program that it starts ends with it.
"""

import fcntl
import os
import pkgutil
import signal
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

import trio

from helix_actors.errors import HelixError, root_cause
from helix_actors.home import Home
from helix_actors.machines import wire
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Jail

_GRACE_SECONDS = 5
_RETRY_SECONDS = 0.01


def home() -> Home:
    """Apart from that of any daemon on the same host."""
    usual = Home.find()
    return Home(usual.settings, usual.state / "outpost")


async def serve(key: str) -> None:
    os.umask(0o077)
    usual = Home.find()
    site = Site(home(), Jail.probe([usual.settings, usual.state]))
    # Nothing that is started from here may read the line, or print on it.
    incoming, outgoing = (trio.lowlevel.FdStream(os.dup(number)) for number in (0, 1))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGHUP) as signals:
        async with _only_one(site.home.state / "locks" / key), trio.open_nursery() as nursery:
            await outgoing.send_all(b"\n" + wire.GREETING + wire.build().encode() + b"\n")
            nursery.start_soon(_Outpost(site, nursery).serve, incoming, outgoing)
            await anext(signals)
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def _only_one(path: Path) -> AsyncIterator[None]:
    """An earlier outpost may not know yet that its line is cut. Its programs must end first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as lock:
        force_at = trio.current_time() + _GRACE_SECONDS
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            with suppress(ValueError, ProcessLookupError):
                is_patient = trio.current_time() < force_at
                os.kill(int(path.read_text()), signal.SIGTERM if is_patient else signal.SIGKILL)
            await trio.sleep(_RETRY_SECONDS)
        path.write_text(str(os.getpid()))
        try:
            yield
        finally:
            lock.truncate(0)


class _Outpost:
    def __init__(self, site: Site, nursery: trio.Nursery) -> None:
        self._site, self._nursery = site, nursery
        self._sender = wire.Sender()
        self._running: dict[int, trio.CancelScope] = {}
        self._opened: dict[int, object] = {}

    async def serve(self, incoming: trio.abc.ReceiveStream, outgoing: trio.abc.SendStream) -> None:
        self._nursery.start_soon(self._write, outgoing)
        async for data in wire.frames(incoming):
            asked = wire.unpack(data, wire.Asked)
            if not isinstance(asked, wire.End):
                self._running[asked.id] = trio.CancelScope()
                self._nursery.start_soon(self._answer, asked)
            elif scope := self._running.get(asked.id):
                scope.cancel()
        self._nursery.cancel_scope.cancel()

    async def _write(self, outgoing: trio.abc.SendStream) -> None:
        with suppress(trio.BrokenResourceError):
            await self._sender.write_to(outgoing)
        self._nursery.cancel_scope.cancel()

    async def _answer(self, asked: wire.Run | wire.Open) -> None:
        try:
            with self._running[asked.id]:
                await (self._run(asked) if isinstance(asked, wire.Run) else self._open(asked))
        except Exception as raised:
            error = root_cause(raised)
            is_crash = not isinstance(error, HelixError)
            words = "".join(traceback.format_exception(error)) if is_crash else str(error)
            self._sender.send(
                wire.Failure(asked.id, words.encode(errors="replace").decode(), is_crash)
            )
        finally:
            del self._running[asked.id]
            if isinstance(asked, wire.Open):
                self._opened.pop(asked.id, None)
                self._sender.send(wire.Closed(asked.id))

    async def _run(self, asked: wire.Run) -> None:
        if asked.handle is None:
            function, first = pkgutil.resolve_name(asked.name), cast("object", self._site)
        elif (first := self._opened.get(asked.handle)) is not None:
            function = getattr(type(first), asked.name)
        else:
            raise HelixError("that has been closed")
        result = await function(first, *_arguments(function, asked))
        self._sender.send(wire.Result(asked.id, wire.pack(result)))

    async def _open(self, asked: wire.Open) -> None:
        opener = pkgutil.resolve_name(asked.name)
        async with opener(self._site, *_arguments(opener, asked)) as self._opened[asked.id]:
            self._sender.send(wire.Result(asked.id, wire.pack(None)))
            await trio.sleep_forever()


def _arguments(function: Callable[..., object], asked: wire.Run | wire.Open) -> list[Any]:
    kinds, _ = wire.signature(function)
    return [wire.unpack(arg, kind) for arg, kind in zip(asked.args, kinds, strict=False)]
