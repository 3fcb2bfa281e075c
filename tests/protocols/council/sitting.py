"""A council in memory, driven as its actor drives it."""

import json
from copy import copy

from protocols.council import events as e
from protocols.council import rules
from protocols.council.state import Council
from tests.protocols.council import oracle

SEATS = ("ada", "bo", "cy")


def plan_text(*ids, **fields):
    steps = [{"id": each, "title": "Do it", "checks": ["It is done"], **fields} for each in ids]
    return json.dumps({"steps": steps})


class Sitting:
    def __init__(self, seats=SEATS, *, question="Shard?", role="", **limits):
        self.council, self.record, self.times, self.now = Council(), [], [], 0
        limits = {"turns": 12, "minutes": 60, "tokens": 1_000_000} | limits
        self.take(e.Opened("alice", question, dict.fromkeys(seats, role), **limits))

    def fork(self):
        other = copy(self)
        other.record, other.times = [*self.record], [*self.times]
        return other

    def enter(self, event):
        """No council closes, in any test, without the oracle's leave."""
        if isinstance(event, e.Closed):
            oracle.check_closing(self.record)
        self.council = self.council.after(event, self.now)
        self.record.append(event)
        self.times.append(self.now)

    def take(self, event):
        """The number that the event was given, or None if it changed nothing."""
        if admitted := rules.admit(self.council, event):
            self.enter(admitted)
            return self.council.last
        return None

    def advance(self, *, caught_up=True, spending=0):
        due = rules.due(self.council, self.now, caught_up=caught_up, spending=spending)
        for event in due:
            self.enter(event)
        return due

    def rest(self, *seats, tokens=0, failed=False):
        for seat in seats:
            self.enter(e.Rested(seat, self.council.last, tokens, failed))

    @property
    def busy(self):
        return [seat for seat, member in self.council.members.items() if member.is_busy]

    def propose(self, seat, text):
        return self.take(e.Proposed(seat, text, self.council.version))

    def challenge(self, seat, text="No."):
        return self.take(e.Challenged(seat, text, self.council.last))

    def agreement(self, seat):
        """As the seat would make it now. It may be delivered later."""
        current = self.council.current
        return e.Agreed(seat, current.number, current.digest[:12], self.council.last)

    def agree(self, *seats):
        for seat in seats or self.council.members:
            self.take(self.agreement(seat))

    def settle(self, text="Shard it."):
        self.propose(next(iter(self.council.members)), text)
        self.agree()
        assert self.advance() == [e.Closed()]

    def wind_down(self):
        """With the clock stopped and seats that only end their turns, it must end in its limits."""
        turns = self.council.opened.turns
        if self.council.phase is e.Phase.PAUSED:
            self.take(e.Resumed("alice"))
        for _ in range(turns * len(self.council.members) + 1):
            self.rest(*self.busy)
            self.advance()
            assert all(member.turns <= turns for member in self.council.members.values())
            if not self.council.is_sitting:
                return
        raise AssertionError(f"it does not end: {self.record}")

    def recovered(self):
        """The council from its stored record. PostgreSQL reorders the keys of an object."""
        council = Council()
        for event, at in zip(self.record, self.times, strict=True):
            kind, fields = e.encode(event)
            stored = json.loads(json.dumps(fields), object_pairs_hook=lambda kv: dict(kv[::-1]))
            council = council.after(e.decode(kind, stored), at)
        return council
