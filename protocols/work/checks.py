"""What a project's command came to."""

import re

from attrs import frozen

from protocols.text import plain

_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


@frozen
class Ran:
    status: int | None
    """None if it was ended for passing a limit."""
    output: str
    """The end of all that it printed."""
    seconds: float
    problem: str | None
    """How it failed, in words that follow the command's name."""


def legible(output: bytes) -> str:
    return plain(_COLOUR.sub("", output.decode(errors="replace"))).strip()
