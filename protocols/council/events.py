"""All that can happen in a council. Its record is a list of these, numbered from 1.

They are stored by their class's name and fields, so neither may change.
"""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, get_args

from attrs import asdict, field, frozen


class Goal(StrEnum):
    OUTCOME = "outcome"
    PLAN = "plan"


class Phase(StrEnum):
    OPEN = "open"
    PAUSED = "paused"
    AGREED = "agreed"
    NO_AGREEMENT = "no agreement"
    CANCELLED = "cancelled"


# What an operator does.


@frozen
class Opened:
    by: str
    question: str
    roles: Mapping[str, str]
    """By seat. A role may be empty."""
    turns: int
    """For each seat."""
    minutes: float
    tokens: int
    documents: Sequence[str] = field(default=(), converter=tuple[str, ...])


@frozen
class Reopened:
    by: str
    question: str
    goal: Goal = field(converter=Goal)


@frozen
class Added:
    by: str
    seat: str
    role: str = ""


@frozen
class Removed:
    by: str
    seat: str


@frozen
class Paused:
    by: str


@frozen
class Resumed:
    by: str


@frozen
class CommentsClosed:
    by: str


@frozen
class Cancelled:
    by: str


# What anybody in the room does.


@frozen
class Commented:
    by: str
    text: str


# What a seat does. `seen` is the number of the last event that it had seen.


@frozen
class Found:
    seat: str
    text: str


@frozen
class Proposed:
    seat: str
    text: str
    base: int


@frozen
class Challenged:
    seat: str
    text: str
    seen: int


@frozen
class Withdrew:
    seat: str
    challenge: int
    seen: int


@frozen
class Agreed:
    seat: str
    version: int
    digest: str
    seen: int


# What Helix does.


@frozen
class Woken:
    seat: str
    asked_again: bool = False
    """There is no news: it has only failed to take a stance."""


@frozen
class Rested:
    """The seat's turn is over, however it ended."""

    seat: str
    through: int
    """Events up to this one are no longer a reason to wake it."""
    tokens: int = 0
    failed: bool = False


@frozen
class Closed:
    pass


@frozen
class GaveUp:
    reason: str


Directive = Opened | Reopened | Added | Removed | Paused | Resumed | CommentsClosed | Cancelled
Move = Found | Proposed | Challenged | Withdrew | Agreed
Event = Directive | Commented | Move | Woken | Rested | Closed | GaveUp

_KINDS = {kind.__name__: kind for kind in get_args(Event)}


def encode(event: Event) -> tuple[str, dict[str, Any]]:
    return type(event).__name__, asdict(event)


def decode(kind: str, fields: Mapping[str, Any]) -> Event:
    event: Event = _KINDS[kind](**fields)
    return event
