"""Which of a seat's accounts to use, and when to try a failed one again."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.transcript import Cause, Trouble

_FIRST_WAIT = {Cause.LIMIT: 60, Cause.LOGGED_OUT: 600}
_LONGEST_WAIT = 3600
_SHORTEST_WAIT = 1


@frozen
class Rest:
    """An account is left alone until `until`, in seconds since the epoch."""

    trouble: Trouble
    until: float
    times: int


def rest(trouble: Trouble, now: float, earlier: Rest | None) -> Rest:
    if earlier and earlier.until > now:  # another conversation has met the same trouble
        return earlier
    times = earlier.times + 1 if earlier else 1
    if trouble.resets_at and trouble.resets_at > now:
        return Rest(trouble, max(trouble.resets_at, now + _SHORTEST_WAIT), times)
    # Each try adds the prompt to the provider's conversation, so tries grow rare.
    wait = min(_FIRST_WAIT[trouble.cause] * 2 ** (times - 1), _LONGEST_WAIT)
    return Rest(trouble, now + wait, times)


def preferred(
    configured: Sequence[str],
    providers: Mapping[str, str],
    switched: str | None,
    instead_of: str | None,
) -> str:
    """An operator's switch holds until the configuration says something new."""
    first = configured[0]
    if switched and instead_of == first and providers.get(switched) == providers[first]:
        return switched
    return first


def choose(accounts: Sequence[str], current: str, resting: Mapping[str, Rest], now: float) -> str:
    """Stay on an account that works; otherwise the first that does, or will soonest."""
    return min(
        (current, *accounts),
        key=lambda name: max(resting[name].until, now) if name in resting else now,
    )
