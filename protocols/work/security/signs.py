"""What a scanner sees in one version of a file, and which of it a change has added."""

import codecs
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from attrs import field, frozen


class Unscanned(Exception):
    """Why a file, or the rest of it, was not scanned. It quotes nothing from the file."""


@frozen
class Sign:
    path: str
    line: int
    rule: str
    text: str
    mark: str = field(repr=False)
    """What makes it the same sign in another version. It may be a secret, and is never shown."""
    around: str = field(repr=False)
    is_usual: bool = False
    """Worth a word only where it takes the place of another."""


@frozen(slots=False)
class File:
    path: str
    text: str = field(repr=False)

    @classmethod
    def saved_as(cls, path: str, content: bytes) -> "File":
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
        return cls(path, text.replace("\r\n", "\n").replace("\r", "\n"))

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    def line_at(self, offset: int) -> int:
        return bisect_left(self._breaks, offset) + 1

    def sign(self, line: int, rule: str, text: str, mark: str, *, is_usual: bool = False) -> Sign:
        around = "\n".join(each[:200] for each in self._lines[max(line - 2, 0) : line + 1])
        return Sign(self.path, line, rule, text, "".join(mark.split()), around, is_usual)

    @cached_property
    def _breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")


def added(after: Sequence[Sign], before: Sequence[Sign]) -> list[Sign]:
    """Each earlier sign accounts for one later one, so what was only moved is not added."""
    had_usual = {sign.path for sign in before if sign.is_usual}
    likenesses: list[Callable[[Sign], Hashable]] = [
        lambda sign: (sign.rule, sign.mark, sign.path, sign.around),
        lambda sign: (sign.rule, sign.mark, sign.path),
        lambda sign: (sign.rule, sign.mark),
    ]
    for like in likenesses:
        after, before = _without(after, before, like), _without(before, after, like)
    return [sign for sign in after if not sign.is_usual or sign.path in had_usual]


def _without(
    signs: Iterable[Sign], others: Iterable[Sign], like: Callable[[Sign], Hashable]
) -> list[Sign]:
    spare, left = Counter(map(like, others)), []
    for sign in signs:
        spare[like(sign)] -= 1
        if spare[like(sign)] < 0:
            left.append(sign)
    return left
