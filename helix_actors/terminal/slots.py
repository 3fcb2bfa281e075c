"""The cap on open terminals. The one that has been idle longest makes room for a new one."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio


class Slots:
    def __init__(self, count: int) -> None:
        self._limiter = trio.CapacityLimiter(count)
        self._holders: set[str] = set()
        self._idle: dict[str, Callable[[], None]] = {}
        self._closing: set[str] = set()
        self._waiting: dict[str, None] = {}

    @property
    def taken(self) -> int:
        return self._limiter.borrowed_tokens

    @property
    def available(self) -> int:
        """Those that are free, or would be freed on demand."""
        return int(self._limiter.available_tokens) + len(self._idle) - len(self._waiting)

    def resize(self, count: int) -> None:
        self._limiter.total_tokens = count

    def is_kept_waiting(self, owner: str) -> bool:
        """Whether `owner` waits for a slot that no terminal is closing to free."""
        return owner in list(self._waiting)[len(self._closing) :]

    @asynccontextmanager
    async def taking(self, owner: str) -> AsyncIterator[None]:
        try:
            self._limiter.acquire_on_behalf_of_nowait(owner)
        except trio.WouldBlock:
            await self._queue(owner)
        self._holders.add(owner)
        try:
            yield
        finally:
            self._holders.remove(owner)
            self._idle.pop(owner, None)
            self._closing.discard(owner)
            self._limiter.release_on_behalf_of(owner)

    @contextmanager
    def offering(self, owner: str, close: Callable[[], None]) -> Iterator[None]:
        """While this lasts, `close` may be called once. Then the owner must close, or `decline`."""
        if owner in self._holders:
            self._idle[owner] = close
            self._make_room()
        try:
            yield
        finally:
            self._idle.pop(owner, None)

    def decline(self, owner: str) -> None:
        self._closing.discard(owner)
        self._make_room()

    async def _queue(self, owner: str) -> None:
        self._waiting[owner] = None
        try:
            self._make_room()
            await self._limiter.acquire_on_behalf_of(owner)
        finally:
            del self._waiting[owner]

    def _make_room(self) -> None:
        while self._idle and len(self._waiting) > len(self._closing):
            owner = next(iter(self._idle))
            self._closing.add(owner)
            self._idle.pop(owner)()
