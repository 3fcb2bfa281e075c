"""The file in which a program says what it is doing."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from helix_actors.machines.site import Site
from helix_actors.terminal.changes import Changes
from helix_actors.terminal.profile import open_within, remove

_LIMIT = 64 * 1024


class StatusFile:
    def __init__(self, profile: Path, changes: Changes) -> None:
        self._profile, self._changes = profile, changes

    async def other_than(self, last: bytes | None) -> bytes:
        while True:
            for name in self._changes.matches()[:1]:
                if file := open_within(self._profile, name):
                    with file:
                        if (status := file.read(_LIMIT)) != last:
                            return status
            await self._changes.wait()


@asynccontextmanager
async def open_status(_: Site, profile: Path, pattern: str) -> AsyncIterator[StatusFile]:
    with Changes(profile, pattern) as changes:
        for stale in changes.matches():  # a killed program leaves its last status behind
            remove(profile / stale)
        yield StatusFile(profile, changes)
