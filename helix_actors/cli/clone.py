"""Where a line is in the clone that the person is working in."""

import os
import subprocess
from collections import deque
from itertools import islice
from pathlib import Path

from helix_actors.cli.render import Report
from protocols.work.places import REACH, identity, split

_LONGEST_LINE = 2000
"""With a longer one, the request would not fit its line. The number alone is then taken."""


def describe(place: str) -> Report | None:
    """A path is from the working directory if the file is there, and else from the top."""
    if not (found := split(place)):
        return None
    name, number = found
    file = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
    is_here = os.path.isfile(file)  # noqa: PTH113
    above = file.parents if is_here else (Path.cwd(), *Path.cwd().parents)
    if not (top := next((each for each in above if os.path.lexists(each / ".git")), None)):
        return None
    if is_here:
        place = f"{file.relative_to(top)}:{number}"
    first, lines = _around(file if is_here else top / name, number)
    sources = [identity(each) for each in (str(top), *_remotes(top))]
    return {"sources": sources, "place": place, "first": first, "lines": lines}


def _remotes(top: Path) -> list[str]:
    words = "git", "-C", str(top), "config", "--null", "--get-regexp", r"^remote\..*\.url$"
    listed = os.fsdecode(subprocess.run(words, capture_output=True, check=False).stdout)
    return [each.partition("\n")[2] for each in listed.split("\0") if each]


def _around(file: Path, number: int) -> tuple[int, list[str]]:
    """Past the end, it is the last lines."""
    if number < 1 or not os.path.isfile(file):  # noqa: PTH113
        return 1, []
    with file.open(encoding="utf-8-sig", errors="replace", newline="\n") as text:
        found = deque(enumerate(islice(text, number + REACH), 1), maxlen=2 * REACH + 1)
    if not found or any(len(line.encode()) > _LONGEST_LINE for _, line in found):
        return 1, []
    return found[0][0], [line.rstrip("\r\n") for _, line in found]
