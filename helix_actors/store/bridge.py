"""The one bridge from trio to asyncio, on which asyncpg runs.

The asyncio loop has no thread. It runs until it would block, and trio then waits in its place.
"""

import asyncio
import math
import selectors
from collections.abc import Coroutine
from typing import Any, NoReturn, TypeVar

import trio

T = TypeVar("T")


async def cross(work: Coroutine[Any, Any, T]) -> T:
    """Run an asyncio coroutine to its end. It cannot be cancelled."""
    guest, done = _guest(), trio.Event()
    task = guest.loop.create_task(work)
    task.add_done_callback(lambda _: done.set())
    guest.run_until_idle()
    with trio.CancelScope(shield=True):
        await done.wait()
    return task.result()


def catch_up() -> None:
    """Run whatever a synchronous call into asyncio has left for its loop to do."""
    _guest().run_until_idle()


class _Guest(selectors.EpollSelector):
    def __init__(self) -> None:
        super().__init__()
        self.loop = asyncio.SelectorEventLoop(self)
        self._nap = trio.CancelScope()

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        events = super().select(0)
        if not events and timeout != 0:
            self._nap.deadline = math.inf if timeout is None else trio.current_time() + timeout
            self.loop.stop()
        return events

    def run_until_idle(self) -> None:
        self.loop.run_forever()

    async def serve(self) -> NoReturn:
        try:
            while True:
                with trio.CancelScope() as self._nap:
                    self.run_until_idle()
                    await trio.lowlevel.wait_readable(self.fileno())
        finally:
            self.loop.close()


_current = trio.lowlevel.RunVar[_Guest | None]("asyncio guest", None)


def _guest() -> _Guest:
    if (guest := _current.get()) is None:
        _current.set(guest := _Guest())
        trio.lowlevel.spawn_system_task(guest.serve)
    return guest
