"""What one life of a conversation leaves for the next, and whose fault its end was."""

from attrs import define

from helix_actors.errors import HelixError, Outage
from helix_actors.terminal.terminal import ProgramExited
from supervisors import Exit, TooManyRestarts

_REFUSALS_BEFORE_REBUILD = 2
_FALSE_STARTS_ALLOWED = 4


@define
class Handover:
    """The seat keeps one for each conversation."""

    turn_id: int | None = None
    """The turn in hand, which is to blame for a crash. With none, a crash is a false start."""
    credentials: frozenset[str] | None = None
    """The account's secrets when the program was last started."""
    _false_starts: int = 0
    _refusals: int = 0
    """The false starts in which the program exited of its own accord."""

    @property
    def may_resume(self) -> bool:
        return self._refusals < _REFUSALS_BEFORE_REBUILD

    @property
    def is_hopeless(self) -> bool:
        return self._false_starts >= _FALSE_STARTS_ALLOWED

    def note_false_start(self, crash: BaseException) -> None:
        self._false_starts += 1
        self._refusals += isinstance(crash, ProgramExited) and crash.status >= 0

    def note_start(self) -> None:
        self._false_starts = self._refusals = 0


def crash_in(ending: Exit | None) -> BaseException | None:
    """The error that ended a life, unless it was stopped or an outage struck it."""
    error = ending.error if ending else None
    if isinstance(error, TooManyRestarts):
        error = error.__cause__
    return None if isinstance(error, Outage) else error


def explain(crash: BaseException) -> str:
    """For the room to read."""
    if isinstance(crash, HelixError):
        return str(crash)
    return f"Helix itself failed ({type(crash).__name__}; see `helix events`)"
