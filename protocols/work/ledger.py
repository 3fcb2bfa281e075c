"""The intent ledger's terms: a place in the code, and the edits that made the line there."""

import posixpath
import re
from collections.abc import Sequence
from enum import StrEnum

from attrs import frozen

from protocols.refusal import Refused
from protocols.work import places
from protocols.work.likeness import Excerpt
from protocols.work.patches import Lines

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
    path: str
    line: Excerpt
    edits: Sequence[Edit]
    """The newest first."""
    is_cut: bool = False


def place_in(typed: str) -> tuple[str, int]:
    if not (found := places.split(typed)):
        raise Refused(f"`{typed}` names no line; write FILE:LINE, as in src/cart.py:12")
    path, line = found
    if line < 1:
        raise Refused(f"there is no line {line}; the first is 1")
    return posixpath.normpath(path), line
