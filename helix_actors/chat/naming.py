"""Names for a channel that a seat makes."""

from collections.abc import Iterator
from itertools import count

_LONGEST = 64


def candidates(name: str) -> Iterator[str]:
    """The name, then numbered forms of it, each of a length and with ends that servers take."""
    stem = name.strip("._-") or "channel"
    for number in count(1):
        suffix = f"-{number}" if number > 1 or len(stem) < 2 else ""
        yield stem[: _LONGEST - len(suffix)].rstrip("._-").ljust(2 - len(suffix), "0") + suffix
