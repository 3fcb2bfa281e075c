"""Waiting, without polling, for files that match a glob to appear or change."""

from pathlib import Path, PurePath
from typing import Self

import trio
from inotify_simple import INotify, flags

_EVENTS = flags.CREATE | flags.MOVED_TO | flags.MODIFY | flags.DELETE | flags.ONLYDIR


class Changes:
    def __init__(self, root: Path, pattern: str) -> None:
        self._root = root
        self._parts = PurePath(pattern).parts
        self._inotify = INotify(nonblocking=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # The kernel takes some ten milliseconds to close an inotify instance.
        trio.lowlevel.start_thread_soon(self._inotify.close, lambda _: None)

    def matches(self) -> list[PurePath]:
        """The matching names now. Any later change to them, or any new one, ends a `wait`."""
        found = [self._root]
        for part in self._parts:
            found = [path for parent in found if self._watch(parent) for path in parent.glob(part)]
        return sorted(path.relative_to(self._root) for path in found)

    async def wait(self) -> None:
        await trio.lowlevel.wait_readable(self._inotify.fileno())
        self._inotify.read(timeout=0)

    def _watch(self, directory: Path) -> bool:
        try:
            self._inotify.add_watch(directory, _EVENTS | flags.DONT_FOLLOW)
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True
