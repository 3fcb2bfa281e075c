"""Every state of a small council. For the widest: `python -m tests.protocols.council.search`.

In any state, a seat may send a stance that names any version, with its hash or a wrong one, and an
earlier event as the last that it saw. That covers every delay, duplicate and reordering, with no
queue of messages to model. Comments, challenges and changes of roster may come any number of times.

Two states are merged when `likeness` is the same for both. It leaves out the seats' names and the
texts, and keeps of the event numbers only the comparisons that decide what can follow. It includes
the oracle's verdict on each seat, so a wrong state cannot hide behind a right one. With
`check_merging`, a second history of each state must lead to the same states as the first.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from protocols.council import events as e
from protocols.council import rules
from protocols.refusal import Refused
from tests.protocols.council import oracle
from tests.protocols.council.sitting import SEATS, Sitting


@dataclass(frozen=True)
class Bounds:
    seats: int = 3
    versions: int = 3
    open_challenges: int = 1
    """For each seat, at once."""
    turns: int | None = None
    """With none, a seat may move at any time. With some, only in a turn that Helix gave it."""
    steering: bool = True
    """Whether seats are removed and added again, and the council paused."""
    every_seen: bool = False
    """Or else only those on either side of an event that matters to the seat."""


@dataclass
class Findings:
    states: int = 0
    transitions: int = 0
    turned_away: int = 0
    """Tried, and refused or without effect."""
    endings: Counter = field(default_factory=Counter)


def search(bounds, *, check_merging=False):
    start = Sitting(SEATS[: bounds.seats], turns=bounds.turns or 4)
    if bounds.turns:
        start.advance()
    found, waiting = Findings(), deque([start])
    first = {likeness(start, bounds): start}
    merged = {}
    while waiting:
        sitting = waiting.popleft()
        found.states += 1
        if not sitting.council.is_sitting:
            found.endings[str(sitting.council.phase)] += 1
            continue
        sitting.fork().wind_down()
        if not bounds.turns:
            _reach_agreement(sitting.fork())
        for after in _successors(sitting, bounds, found):
            found.transitions += 1
            if (key := likeness(after, bounds)) not in first:
                first[key] = after
                waiting.append(after)
            elif check_merging and after.council.is_sitting:
                merged[key] = after
    for key, other in merged.items():
        assert _futures(first[key], bounds) == _futures(other, bounds), other.record
    return found


def likeness(sitting, bounds):
    council, objections = sitting.council, oracle.objections(sitting.record)

    def seat_likeness(seat, member):
        stance = (
            member.agreed and (member.agreed == council.version, member.seen >= council.must_see),
            council.version_at(member.relented_at),
            sorted(challenge.version for challenge in council.challenges_by(seat)),
            objections[seat],
        )
        has_more = bounds.turns and member.turns < bounds.turns
        wakes = has_more and (member.turns, member.asked_again, member.news_at > member.through)
        return repr((stance, member.is_busy, wakes))

    seats = sorted(seat_likeness(seat, member) for seat, member in council.members.items())
    return council.phase, council.version, *seats


def _futures(sitting, bounds):
    return {likeness(after, bounds) for after in _successors(sitting, bounds, Findings())}


def _reach_agreement(sitting):
    sitting.take(e.Resumed("alice"))
    if not sitting.council.version:
        sitting.propose(next(iter(sitting.council.members)), "Version 1")
    sitting.agree()
    assert sitting.advance() == [e.Closed()], sitting.record


def _successors(sitting, bounds, found):
    council = sitting.council
    events = [e.Closed()] if rules.due(council, 0, caught_up=True) == [e.Closed()] else []
    for seat in sitting.busy:  # with all its news read, or none
        events += [e.Rested(seat, council.last), e.Rested(seat, 0)]
    for attempt in _attempts(sitting, bounds):
        try:
            admitted = rules.admit(council, attempt)
        except Refused:
            admitted = None
        found.turned_away += not admitted
        events += [admitted] if admitted and _is_within(council, admitted, bounds) else []
    for event in events:
        after = sitting.fork()
        after.enter(event)
        if bounds.turns:  # closing is a step of its own, since it may have to wait for the room
            after.advance(caught_up=False)
        yield after


def _is_within(council, event, bounds):
    if isinstance(event, e.Challenged):
        return len(council.challenges_by(event.seat)) < bounds.open_challenges
    return not isinstance(event, e.Proposed) or council.version < bounds.versions


def _attempts(sitting, bounds):
    council, seats = sitting.council, SEATS[: bounds.seats]
    yield e.Commented("bob", "And the cost?")
    if bounds.steering:
        yield from (e.Paused("alice"), e.Resumed("alice"))
        yield from (order("alice", seat) for seat in seats for order in (e.Added, e.Removed))
    for seat in sitting.busy if bounds.turns else seats:
        for base in range(council.version + 1):
            yield e.Proposed(seat, f"Version {council.version + 1}", base)
        if bounds.turns:
            yield e.Found(seat, f"Finding {council.last}")
        for seen in _seens(sitting, seat, bounds):
            yield from _stances(council, seat, seen)


def _stances(council, seat, seen):
    yield e.Challenged(seat, "No.", seen)
    yield from (e.Withdrew(seat, challenge.number, seen) for challenge in council.challenges)
    for version in council.versions:
        yield e.Agreed(seat, version.number, version.digest, seen)
    if current := council.current:
        for digest in ("", "0" * 12, *(version.digest for version in council.versions[:-1])):
            yield e.Agreed(seat, current.number, digest, seen)


def _seens(sitting, seat, bounds):
    last = sitting.council.last
    if bounds.every_seen:
        return range(last + 2)
    latest = {}
    for number, event in enumerate(sitting.record, start=1):
        if isinstance(event, e.Opened | e.Commented | e.Challenged):
            latest["to be seen"] = number
        elif isinstance(event, e.Proposed):
            latest[f"version {event.base + 1}"] = number
        elif isinstance(event, e.Agreed | e.Withdrew | e.Added) and event.seat == seat:
            latest["own"] = number
    return {last, *(number - 1 for number in latest.values()), *latest.values()}


if __name__ == "__main__":
    for each in (Bounds(every_seen=True), Bounds(turns=2, steering=False)):
        print(each, search(each), sep="\n  ", flush=True)
