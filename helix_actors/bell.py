"""Waking a task that may be busy when the news comes."""

import trio


class Bell:
    """A ring is remembered until it is heard, and many rings are heard as one."""

    def __init__(self) -> None:
        self._rung = trio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def wait(self) -> None:
        await self._rung.wait()
        self._rung = trio.Event()
