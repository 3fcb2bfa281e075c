"""Finding the conversations' files. A seat may be changing them, so no link is followed."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from attrs import frozen

from protocols.vendors import PROVIDERS

_TRANSCRIPTS = [PurePath(provider.transcripts(None)).parts for provider in PROVIDERS.values()]
# Beyond these, a path could not be made again under another home.
_DEEPEST, _LONGEST = 100, 3000


@frozen
class Found:
    name: PurePath
    status: os.stat_result
    descriptor: int
    """Open until the next is asked for."""


def belongs(name: PurePath, kind: int) -> bool:
    """Whether a backup holds this: a working directory, a transcript, or the way to one."""
    if len(name.parts) > _DEEPEST or len(bytes(name)) > _LONGEST:
        return False
    match name.parts:
        case [_] | [_, "work"]:
            return kind == stat.S_IFDIR
        case [_, "work", *_]:
            return kind in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK)
        case [_, profile, *rest] if re.fullmatch(r"profile-\d+", profile):
            return any(
                all(map(fnmatchcase, rest, glob))
                and len(rest) <= len(glob)
                and kind == (stat.S_IFREG if len(rest) == len(glob) else stat.S_IFDIR)
                for glob in _TRANSCRIPTS
            )
    return False


def walk(conversations: Path, left_out: Callable[[PurePath], None]) -> Iterator[Found]:
    """All that belongs, each directory before its contents."""
    if conversations.exists():
        with _opened(conversations, os.O_RDONLY | os.O_DIRECTORY) as root:
            yield from _within(root, PurePath(), left_out)


def _within(
    directory: int, path: PurePath, left_out: Callable[[PurePath], None]
) -> Iterator[Found]:
    with os.scandir(directory) as entries:
        for entry in entries:
            try:
                yield from _visit(directory, path / entry.name, left_out)
            except FileNotFoundError:
                pass
            except PermissionError:
                left_out(path / entry.name)


def _visit(directory: int, name: PurePath, left_out: Callable[[PurePath], None]) -> Iterator[Found]:
    # A handle opens nothing, not even a FIFO, and its file cannot be swapped for another.
    with _opened(name.name, os.O_PATH | os.O_NOFOLLOW, directory) as handle:
        status = os.fstat(handle)
        if not belongs(name, kind := stat.S_IFMT(status.st_mode)):
            if name.parts[1:2] == ("work",):
                left_out(name)
        elif kind == stat.S_IFLNK:
            yield Found(name, status, handle)
        else:
            with _opened(f"/proc/self/fd/{handle}", os.O_RDONLY) as descriptor:
                yield Found(name, status, descriptor)
                if kind == stat.S_IFDIR:
                    yield from _within(descriptor, name, left_out)


@contextmanager
def _opened(path: Path | str, flags: int, directory: int | None = None) -> Iterator[int]:
    descriptor = os.open(path, flags, dir_fd=directory)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
