"""Restart policy, as data that is checked when it is made."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import TypeVar

from attrs import field, frozen
from attrs.validators import ge, gt, le

from supervisors.lifecycle import Exit, Reason

T = TypeVar("T")


class Restart(Enum):
    PERMANENT = auto()
    """Restarted however it ends."""
    TRANSIENT = auto()
    """Restarted after a crash."""
    TEMPORARY = auto()
    """Never restarted."""

    def follows(self, ending: Exit) -> bool:
        crashed = ending.reason is Reason.CRASH
        return self is Restart.PERMANENT or (self is Restart.TRANSIENT and crashed)


class Strategy(Enum):
    ONE_FOR_ONE = auto()
    ONE_FOR_ALL = auto()
    REST_FOR_ONE = auto()

    def affected(self, children: Sequence[T], failed: T) -> Sequence[T]:
        """The children that restart when `failed` does, itself included."""
        match self:
            case Strategy.ONE_FOR_ONE:
                return [failed]
            case Strategy.ONE_FOR_ALL:
                return children
            case Strategy.REST_FOR_ONE:
                return children[children.index(failed) :]


@frozen
class Intensity:
    """More than `restarts` restarts within any `seconds` and the supervisor gives up."""

    restarts: int = field(validator=ge(0))
    seconds: float = field(default=60, validator=gt(0))


@frozen
class Backoff:
    """A child restarts at once the first time, then after `first`, doubling up to `longest`."""

    first: float = field(default=0.1, validator=ge(0))
    longest: float = field(default=30, validator=ge(0))
    jitter: float = field(default=0.25, validator=[ge(0), le(1)])
    """The largest share of a delay that chance may take off."""
    reset_after: float = field(default=10, validator=gt(0))
    """A child that has lived this long starts again from no delay."""

    def delay(self, failures_in_a_row: int, chance: float) -> float:
        if failures_in_a_row <= 1:
            return 0
        doubled = self.first * 2.0 ** min(failures_in_a_row - 2, 64)
        return min(doubled, self.longest) * (1 - self.jitter * chance)


@frozen
class Policy:
    strategy: Strategy = Strategy.ONE_FOR_ONE
    intensity: Intensity | None = Intensity(5)
    """None never gives up, which suits children that fail when the outside world does."""
    backoff: Backoff = Backoff()
