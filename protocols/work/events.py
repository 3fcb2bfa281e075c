"""All that can happen to a work order. Its record is a numbered list of these.

They are stored, so a new field needs a default.
"""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, get_args

import msgspec
from attrs import frozen

from protocols.work.reports import Audit, Stack, Trial


class Phase(StrEnum):
    PLANNER = "planner"
    ANALYZER = "analyzer"
    ARCHITECT = "architect"
    ENGINEER = "engineer"
    REVIEWER = "reviewer"
    SECURITY = "security"
    PERFORMANCE = "performance"


@frozen(kw_only=True)
class Opened:
    by: str
    request: str
    seats: Mapping[Phase, str]
    rounds: int
    """How many times it may go back to the Engineer unasked."""
    steps: Sequence[str] = ()
    """From a council's plan."""
    after: Sequence[int] = ()
    """The orders that it builds on."""
    council: int | None = None


@frozen
class Housed:
    """It has its channel."""


@frozen
class Began:
    base: str


@frozen
class Cued:
    """A seat has been given its turn."""

    phase: Phase
    seat: str
    turn: int = 0


@frozen
class Planned:
    steps: Sequence[str]
    turn: int


@frozen
class Analyzed:
    stack: Stack


@frozen
class Designed:
    approach: str


@frozen(kw_only=True)
class Committed:
    """A step that changed nothing has its parent for its commit."""

    step: int
    commit: str
    parent: str
    base: str
    """What the order's change is now measured from. It moves when the main branch is merged in."""
    seat: str
    turn: int
    summary: str


@frozen
class Tried:
    trial: Trial


@frozen(kw_only=True)
class Judged:
    commit: str
    ship: bool
    reasons: str
    seat: str
    turn: int


@frozen
class Audited:
    phase: Phase
    audit: Audit


@frozen
class Rested:
    """A seat's turn is over, and its result is in the record already."""


@frozen
class Skipped:
    phase: Phase
    reason: str


@frozen
class SentBack:
    """It makes a further step."""

    step: str
    evidence: str = ""
    by: str | None = None
    """The operator, if it was not the order's own doing."""


@frozen
class Finished:
    pass


@frozen
class Failed:
    reason: str


@frozen
class Stopped:
    by: str


@frozen
class Resumed:
    by: str


@frozen
class Merged:
    by: str
    commit: str
    main: str


@frozen
class Pushed:
    by: str
    branch: str
    commit: str


@frozen
class Undone:
    by: str
    step: int | None
    """None for the whole order."""
    commit: str
    on_main: bool


Event = (
    Opened | Housed | Began | Cued | Planned | Analyzed | Designed | Committed | Tried | Judged
    | Audited | Rested | Skipped | SentBack | Finished | Failed | Stopped | Resumed | Merged
    | Pushed | Undone
)  # fmt: skip

_KINDS = {kind.__name__: kind for kind in get_args(Event)}


def encode(event: Event) -> tuple[str, dict[str, Any]]:
    return type(event).__name__, msgspec.to_builtins(event)


def decode(kind: str, fields: Mapping[str, Any]) -> Event:
    event: Event = msgspec.convert(fields, _KINDS[kind])
    return event
