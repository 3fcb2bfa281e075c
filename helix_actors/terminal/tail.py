"""A file that a program writes in its profile, and that may not be there yet."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePath
from typing import BinaryIO, Self

from helix_actors.machines.site import Site
from helix_actors.terminal.changes import Changes
from helix_actors.terminal.profile import open_within

CHUNK = 256 * 1024


class Tail:
    def __init__(self, profile: Path, pattern: str) -> None:
        self._profile = profile
        self._changes = Changes(profile, pattern)
        self._file: BinaryIO | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._changes.__exit__()
        if self._file:
            self._file.close()

    async def size(self) -> int | None:
        return os.fstat(file.fileno()).st_size if (file := self._open()) else None

    async def read(self, offset: int) -> bytes:
        return os.pread(file.fileno(), CHUNK, offset) if (file := self._open()) else b""

    async def read_when_written(self, offset: int) -> bytes:
        while not (chunk := await self.read(offset)):
            await self._changes.wait()
        return chunk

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


@asynccontextmanager
async def open_tail(_: Site, profile: Path, pattern: str) -> AsyncIterator[Tail]:
    with Tail(profile, pattern) as tail:
        yield tail
