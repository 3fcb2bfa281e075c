"""Reading a provider's transcript from a known offset, as it grows."""

import os
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import BinaryIO, NoReturn, Self

import trio

from helix_actors.terminal.changes import Changes
from helix_actors.terminal.profile import open_within
from protocols.provider import Provider
from protocols.transcript import Entry, records

_CHUNK = 256 * 1024


class Transcript:
    def __init__(self, provider: Provider, profile: Path, provider_id: str | None) -> None:
        self._provider = provider
        self._profile = profile
        self._changes = Changes(profile, provider.transcripts(provider_id))
        self._file: BinaryIO | None = None
        self._unfinished = bytearray()
        self._reading = trio.StrictFIFOLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._changes.__exit__()
        if self._file:
            self._file.close()

    @property
    def exists(self) -> bool:
        return self._open() is not None

    @property
    def offset(self) -> int:
        """Where the first line that has not been read whole begins."""
        return self._file.tell() - len(self._unfinished) if self._file else 0

    def seek(self, offset: int | None) -> None:
        """Read on from `offset` or, given None, from the present end."""
        if file := self._open():
            file.seek(os.fstat(file.fileno()).st_size if offset is None else offset)
            self._unfinished.clear()

    async def read(self) -> list[Entry]:
        """The entries of every whole line written since the last read."""
        entries: list[Entry] = []
        async with self._reading:
            while (file := self._open()) and (chunk := file.read(_CHUNK)):
                self._unfinished += chunk
                if b"\n" in chunk:
                    *lines, rest = bytes(self._unfinished).split(b"\n")
                    self._unfinished[:] = rest
                    for record in records(lines):
                        entries += self._provider.decode(record)
                if len(chunk) == _CHUNK:
                    await trio.lowlevel.checkpoint()
        return entries

    async def follow(self, report: Callable[[list[Entry]], None]) -> NoReturn:
        while True:
            if entries := await self.read():
                report(entries)
            await self._changes.wait()

    def _open(self) -> BinaryIO | None:
        if self._file is None and (names := self._changes.matches()):
            # A program that is killed as it resumes can leave a stub with the same id.
            self._file = open_within(self._profile, max(names, key=self._size))
        return self._file

    def _size(self, name: PurePath) -> int:
        try:
            return (self._profile / name).lstat().st_size
        except FileNotFoundError:
            return -1
