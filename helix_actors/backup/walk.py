"""Finding the files to save. A seat may be changing them, so no link is followed."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path, PurePath

from attrs import frozen

from helix_actors.backup import layout
from protocols.vendors import PROVIDERS

_TRANSCRIPTS = [PurePath(provider.transcripts(None)).parts for provider in PROVIDERS.values()]
# Beyond these, a path could not be made again under another home.
_DEEPEST, _LONGEST = 100, 3000
# Git may be at work. What is pointed to is read after what points to it, so that none is missing.
_LAST = ("objects", "branches.git", "repository.git")


@frozen
class Found:
    name: PurePath
    status: os.stat_result
    descriptor: int
    """Open until the next is asked for."""


def belongs(name: PurePath, kind: int) -> bool:
    """Whether a backup holds this: work, a repository, a transcript, or the way to one."""
    if len(name.parts) > _DEEPEST or len(bytes(name)) > _LONGEST:
        return False
    match name.parts:
        case [layout.CONVERSATIONS, *rest]:
            return belongs_to_conversation(rest, kind)
        case [layout.WORKSPACES, _] | [layout.WORKSPACES, _, "conversations" | "files"]:
            return kind == stat.S_IFDIR
        case [layout.WORKSPACES, _, "conversations", *rest]:
            return belongs_to_conversation(rest, kind)
        case [layout.WORKSPACES, _, "files", *_]:
            return kind in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK)
        case [layout.WORKSPACES, _, "repository.git" | "branches.git", *_]:
            return kind in (stat.S_IFDIR, stat.S_IFREG)
    return False


def belongs_to_conversation(parts: Sequence[str], kind: int) -> bool:
    match parts:
        case [_] | [_, "work"]:
            return kind == stat.S_IFDIR
        case [_, name, *_] if name == "work" or name.startswith("damaged-"):
            return kind in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK)
        case [_, profile, *rest] if re.fullmatch(r"profile-\d+", profile):
            return any(
                all(map(fnmatchcase, rest, glob))
                and len(rest) <= len(glob)
                and kind == (stat.S_IFREG if len(rest) == len(glob) else stat.S_IFDIR)
                for glob in _TRANSCRIPTS
            )
    return False


def _is_work(name: PurePath) -> bool:
    match name.parts:
        case (
            [layout.CONVERSATIONS, _, "work", *_]
            | [layout.WORKSPACES, _, "files", *_]
            | [layout.WORKSPACES, _, "conversations", _, "work", *_]
        ):
            return True
    return False


def walk(tree: Path, left_out: Callable[[PurePath], None]) -> Iterator[Found]:
    """All that belongs, each directory before its contents."""
    if tree.exists():
        with _opened(tree, os.O_RDONLY | os.O_DIRECTORY) as root:
            yield from _within(root, PurePath(tree.name), left_out)


def _within(
    directory: int, path: PurePath, left_out: Callable[[PurePath], None]
) -> Iterator[Found]:
    with os.scandir(directory) as entries:
        for name in chain((entry.name for entry in entries if entry.name not in _LAST), _LAST):
            try:
                yield from _visit(directory, path / name, left_out)
            except FileNotFoundError:
                pass
            except PermissionError:
                left_out(path / name)


def _visit(directory: int, name: PurePath, left_out: Callable[[PurePath], None]) -> Iterator[Found]:
    # A handle opens nothing, not even a FIFO, and its file cannot be swapped for another.
    with _opened(name.name, os.O_PATH | os.O_NOFOLLOW, directory) as handle:
        status = os.fstat(handle)
        if not belongs(name, kind := stat.S_IFMT(status.st_mode)):
            if _is_work(name):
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
