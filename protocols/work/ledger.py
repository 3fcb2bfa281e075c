"""The intent ledger's terms: a place in the code, and the edits that made the line there."""

import posixpath
import re
from collections.abc import Sequence
from enum import StrEnum

from attrs import frozen

from protocols.tree import Refused
from protocols.work.likeness import Excerpt
from protocols.work.patches import Lines

_PLACE = re.compile(r"(.+):(-?[0-9]{1,12})", re.DOTALL)
# A squash quotes the messages that it replaces, perhaps indented, so it may be anywhere.
_CLAIM = re.compile(r"^[ \t]*+Helix-Order: ([0-9]{1,18})\s*?$", re.MULTILINE)


class How(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    MOVED = "moved"


@frozen(kw_only=True)
class Edit:
    """What one commit did to a line. The path and the numbers are those of that time."""

    how: How
    commit: str
    author: str
    at: str
    message: str
    path: str
    before: Lines
    after: Excerpt

    @property
    def claims(self) -> list[int]:
        """The orders that its message names. Anyone can write that."""
        return [*dict.fromkeys(map(int, _CLAIM.findall(self.message)))]


@frozen
class Trace:
    commit: str
    line: Excerpt
    edits: Sequence[Edit]
    """The newest first."""
    is_cut: bool = False


def place_in(typed: str) -> tuple[str, int]:
    """The path from the top of the repository, and the line."""
    if not (found := _PLACE.fullmatch(typed.strip())):
        raise Refused(f"`{typed}` names no line; write FILE:LINE, as in src/cart.py:12")
    path, line = posixpath.normpath(found[1]), int(found[2])
    if line < 1:
        raise Refused(f"there is no line {line}; the first is 1")
    if path.partition("/")[0] in ("", ".", "..") or "\0" in path:
        raise Refused(f"`{found[1]}` is no file of the repository; give its path from the top")
    return path, line
