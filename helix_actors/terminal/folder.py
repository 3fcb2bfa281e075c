"""A conversation's directories, and the files that one turn brings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from helix_actors.errors import HelixError
from helix_actors.terminal.profile import open_within, remove
from protocols.text import storable

_LONGEST_NAME = 200


class Folder:
    def __init__(
        self, path: Path, shared: Path | None = None, borrowed: Sequence[Path] = ()
    ) -> None:
        self.path = path
        self.workdir = shared or path / "work"
        self.borrowed = borrowed
        """What else its jail shows, read-only."""
        self.inbox = path / "inbox"

    def profile(self, generation: int) -> Path:
        return self.path / f"profile-{generation}"

    def place_for(self, slot: str, name: str) -> Path:
        """A path for a file that somebody else named. Its own directory keeps twins apart."""
        safe = re.sub(r"[^\w .,()+-]", "_", name).lstrip(".- ")
        fitted = safe.encode()[-_LONGEST_NAME:].decode(errors="ignore")
        directory = self.inbox / slot
        directory.mkdir(parents=True, exist_ok=True)
        return directory / (fitted or "file")

    def open(self, name: str, *, in_inbox: bool = True) -> BinaryIO:
        """A regular file that a model has named, if it is in the working directory or the inbox."""
        path = self.workdir / storable(name)
        for root in (self.workdir, self.inbox) if in_inbox else (self.workdir,):
            is_within = path.is_relative_to(root) and ".." not in path.parts
            if is_within and (file := open_within(root, path.relative_to(root))):
                return file
        raise HelixError(
            "there is no such file in your working directory, and links are not followed"
        )

    def empty_inbox(self) -> None:
        """The directory itself stays: a running jail has it mounted."""
        with suppress(FileNotFoundError):
            for path in self.inbox.iterdir():
                remove(path)
