"""Reading a provider's transcript from a known offset, as it grows."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NoReturn

import trio

from helix_actors.machines.machine import Machine
from helix_actors.terminal.tail import CHUNK, Tail, open_tail
from protocols.provider import Provider
from protocols.transcript import Entry, records

_LONGEST_LINE = 64 * 2**20


class Transcript:
    def __init__(self, provider: Provider, tail: Tail, offset: int) -> None:
        self._provider, self._tail = provider, tail
        self._position = offset
        self._unfinished = bytearray()
        self._reading = trio.StrictFIFOLock()

    @property
    def offset(self) -> int:
        """Where the first line that has not been read whole begins."""
        return self._position - len(self._unfinished)

    async def read(self) -> list[Entry]:
        """The entries of every whole line written since the last read."""
        entries: list[Entry] = []
        async with self._reading:
            while True:
                entries += self._take(chunk := await self._tail.read(self._position))
                if len(chunk) < CHUNK:
                    return entries
                await trio.lowlevel.checkpoint()

    async def follow(self, report: Callable[[list[Entry]], None]) -> NoReturn:
        while True:
            chunk = await self._tail.read_when_written(start := self._position)
            async with self._reading:
                entries = self._take(chunk[self._position - start :])  # `read` may have had some
            if entries:
                report(entries)

    def _take(self, chunk: bytes) -> list[Entry]:
        self._position += len(chunk)
        self._unfinished += chunk
        if b"\n" not in chunk:
            if len(self._unfinished) > _LONGEST_LINE:
                self._unfinished.clear()  # its end will be passed over, as a torn line is
            return []
        *lines, rest = bytes(self._unfinished).split(b"\n")
        self._unfinished[:] = rest
        return [entry for record in records(lines) for entry in self._provider.decode(record)]


@asynccontextmanager
async def open_transcript(
    machine: Machine,
    provider: Provider,
    profile: Path,
    provider_id: str | None,
    offset: int | None = None,
) -> AsyncIterator[Transcript]:
    """To read on from `offset` or, given None, from the present end."""
    async with machine.open(open_tail, profile, provider.transcripts(provider_id)) as tail:
        yield Transcript(provider, tail, (await tail.size() or 0) if offset is None else offset)
