"""Telling which line of another version is this one."""

from difflib import SequenceMatcher

from attrs import frozen

from protocols.work.patches import Hunk, Lines
from protocols.work.places import REACH

_TELLING = 20
"""Letters and digits that two runs of lines would not share by chance. `git blame` asks as many."""
_ALIKE = 0.5
_RIVALS = 30
_COMPARED = 160


@frozen
class Excerpt:
    """A line among its neighbours."""

    lines: Lines
    number: int

    @classmethod
    def of(cls, lines: Lines, number: int) -> "Excerpt":
        return cls(lines.around(number, REACH), number)

    @property
    def text(self) -> str:
        return self.lines.at(self.number)


@frozen(order=True)
class Twin:
    """An equal line, and how much of what surrounds it is equal too."""

    weight: int
    length: int
    nearness: int
    number: int

    @property
    def is_telling(self) -> bool:
        return self.weight >= _TELLING


def twins(excerpt: Excerpt, among: Lines, expected: int) -> list[Twin]:
    wanted = excerpt.text.split()
    return [
        Twin(_weight("".join(run)), len(run), -abs(number - expected), number)
        for number, text in enumerate(among.texts, among.first)
        if text.split() == wanted and (run := _shared_run(excerpt, among, number))
    ]


def find(excerpt: Excerpt, file: Lines) -> int | None:
    """The same line, in another version of its file."""
    if not (found := twins(excerpt, file, excerpt.number)):
        return None
    best, is_unique = max(found), len(found) == 1 and _weight(excerpt.text)
    is_whole = best.length == len(excerpt.lines.texts) and best.weight
    return best.number if best.is_telling or is_unique or is_whole or not best.nearness else None


def respaced(hunk: Hunk, number: int) -> int | None:
    """The removed line that differs only in its spaces."""
    found = twins(Excerpt.of(hunk.after, number), hunk.before, opposite(hunk, number))
    return max(found).number if found else None


def moved(excerpt: Excerpt, hunks: list[Hunk]) -> tuple[Hunk, int] | None:
    """Where the same commit removed it. A copy is new work."""
    found = {twin: hunk for hunk in hunks for twin in twins(excerpt, hunk.before, excerpt.number)}
    best = max(found, default=None)
    return (found[best], best.number) if best and best.is_telling else None


def rewritten(hunk: Hunk, number: int) -> int | None:
    """The removed line that this one took the place of."""
    before, after, text = hunk.before, hunk.after, hunk.after.at(number)
    if not before.texts:
        return None
    across = opposite(hunk, number)
    likeness, old = _closest(text, before, across)
    if _weight(text) and text.strip() in before.at(old):  # a long line was folded
        return old
    if likeness >= _ALIKE and likeness >= _closest(before.at(old), after, number)[0]:
        return old
    return across if len(before.texts) == len(after.texts) else None


def opposite(hunk: Hunk, number: int) -> int:
    share = (number - hunk.after.first) * len(hunk.before.texts) // len(hunk.after.texts)
    return hunk.before.first + share


def _closest(text: str, among: Lines, expected: int) -> tuple[float, int]:
    rivals, wanted = among.around(expected, _RIVALS), text.strip()[:_COMPARED]
    likeness, _, number = max(
        (SequenceMatcher(None, wanted, other.strip()[:_COMPARED]).ratio(), -abs(n - expected), n)
        for n, other in enumerate(rivals.texts, rivals.first)
    )
    return likeness, number


def _shared_run(excerpt: Excerpt, among: Lines, number: int) -> list[str]:
    run = [excerpt.text]
    for step in (-1, 1):
        ours, theirs = excerpt.number + step, number + step
        while ours in excerpt.lines and theirs in among:
            if excerpt.lines.at(ours).split() != among.at(theirs).split():
                break
            run.append(among.at(theirs))
            ours, theirs = ours + step, theirs + step
    return run


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))
