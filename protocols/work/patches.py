"""Reading what git prints of a commit's changes, without context, and of a line's last change."""

import codecs
import re
from collections.abc import Iterator, Sequence

from attrs import frozen

_FILE = re.compile(rb"^diff --git ", re.MULTILINE)
_OLD_PATH = re.compile(rb"^--- (.*?)\t?$", re.MULTILINE)
_HUNK = re.compile(rb"^@@ -(\d+)\S* \+(\d+)\S* @@.*\n", re.MULTILINE)


@frozen
class Lines:
    """Consecutive lines of a file, and the number of the first."""

    first: int
    texts: Sequence[str]

    def __contains__(self, number: int) -> bool:
        return self.first <= number < self.first + len(self.texts)

    def at(self, number: int) -> str:
        return self.texts[number - self.first]

    def around(self, number: int, reach: int) -> "Lines":
        start = max(0, min(number - self.first, len(self.texts) - 1) - reach)
        return Lines(self.first + start, self.texts[start : start + 2 * reach + 1])


@frozen
class Hunk:
    old_path: str
    before: Lines
    after: Lines


@frozen
class Blame:
    commit: str
    path: str
    line: int
    old_path: str


def lines_of(content: bytes) -> list[str]:
    """As git counts them."""
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def hunks_in(patch: bytes) -> Iterator[Hunk]:
    for file in _FILE.split(patch)[1:]:
        heading, *rest = _HUNK.split(file)
        if named := _OLD_PATH.search(heading):
            path = _unquoted(named[1]).removeprefix("a/")
            for old, new, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
                yield Hunk(path, _side(old, body, "-"), _side(new, body, "+"))


def blame_in(porcelain: bytes) -> Blame:
    """Of one line."""
    first, *rest = porcelain.split(b"\n")
    commit, line, *_ = first.decode().split()
    facts = dict(each.partition(b" ")[::2] for each in rest)
    path = _unquoted(facts[b"filename"])
    old_path = _unquoted(facts.get(b"previous", b"").partition(b" ")[2])
    return Blame(commit, path, int(line), old_path or path)


def _side(first: bytes, body: bytes, sign: str) -> Lines:
    texts = [line[1:].removeprefix("\ufeff") for line in lines_of(body) if line.startswith(sign)]
    return Lines(int(first), texts)


def _unquoted(path: bytes) -> str:
    if path.startswith(b'"'):
        path = codecs.decode(path[1:-1], "unicode_escape").encode("latin-1")
    return path.decode(errors="surrogateescape")
