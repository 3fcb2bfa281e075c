"""Which of a seat's accounts to use, and when to try a failed one again."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.transcript import Cause, Trouble

# The first wait and the longest, in seconds.
_WAITS = {Cause.LIMIT: (60, 3600), Cause.LOGGED_OUT: (600, 3600), Cause.UNAVAILABLE: (1, 15)}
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
    first, longest = _WAITS[trouble.cause]
    return Rest(trouble, now + min(first * 2 ** (times - 1), longest), times)


def usable(
    configured: Sequence[str],
    providers: Mapping[str, str],
    switched: str | None,
    instead_of: str | None,
) -> list[str]:
    """In order. An operator's switch holds until the configuration says something new.

    A seat that was switched to another provider does not go back to its old one unasked.
    """
    if not switched or switched not in providers or instead_of != configured[0]:
        return list(configured)
    kin = [n for n in configured if switched in configured or providers[n] == providers[switched]]
    return [switched, *kin]


def choose(accounts: Sequence[str], current: str, resting: Mapping[str, Rest], now: float) -> str:
    """Stay on an account that works; otherwise the first that does, or will soonest."""
    return min(
        (current, *accounts),
        key=lambda name: max(resting[name].until, now) if name in resting else now,
    )
