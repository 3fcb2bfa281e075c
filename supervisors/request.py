"""A message whose sender waits for a reply."""

from typing import Generic, TypeVar

import trio

T = TypeVar("T")


class ActorGone(Exception):
    """The actor was not running, or ended before it replied."""


class Request(Generic[T]):
    """Subclass with the reply's type, and send with `Ref.ask`. The first reply stands."""

    def __init__(self) -> None:
        self._outcome: tuple[T] | Exception | None = None
        self._settled = trio.Event()

    def __attrs_post_init__(self) -> None:
        Request.__init__(self)

    def reply(self, value: T) -> None:
        self._settle((value,))

    def refuse(self, error: Exception) -> None:
        self._settle(error)

    async def result(self) -> T:
        await self._settled.wait()
        assert self._outcome is not None
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome[0]

    def _settle(self, outcome: tuple[T] | Exception) -> None:
        if self._outcome is None:
            self._outcome = outcome
            self._settled.set()
