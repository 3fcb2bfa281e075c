"""Seeded councils of eight, over a wire that delays, repeats and reorders, with crashes."""

import random
from collections import Counter

import pytest
from attrs import evolve

from protocols.council import briefing, rules, views
from protocols.council import events as e
from protocols.council.events import Goal, Phase
from protocols.refusal import Refused
from tests.protocols.council import oracle
from tests.protocols.council.sitting import Sitting, plan_text

SEATS = ("ada", "bo", "cy", "di", "ed", "flo", "gus", "hal")
SEEDS = range(150)
STEPS = 500


class Storm:
    def __init__(self, seed):
        self.random, self.tally, self.wire = random.Random(seed), Counter(), []
        self.sitting = Sitting(SEATS, turns=self.random.choice([2, 12, 40]), tokens=20_000)
        self.unrest = self.random.choice([0.3, 1, 3])

    def run(self):
        calm = {self.agree: 30, self.deliver: 45, self.advance: 10, self.rest: 4, self.crash: 0.5}
        rough = {self.speak: 3, self.forge: 3, self.comment: 0.3, self.steer: 1}
        weights = calm | {step: weight * self.unrest for step, weight in rough.items()}
        for step in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            self.sitting.now += self.random.uniform(0, 20)
            step()
            if not self.sitting.council.is_sitting:
                self.carry_on()
        self.sitting.wind_down()
        self.crash()
        return self.tally

    def seat(self):
        return self.random.choice(SEATS)

    def agree(self):
        if self.sitting.council.draft:
            self.wire.append(self.sitting.agreement(self.seat()))
        else:
            self.speak()

    def speak(self):
        council, seat, word = self.sitting.council, self.seat(), self.random.choice("abcde")
        text = plan_text(word) if council.goal is Goal.PLAN else word
        moves = [
            e.Found(seat, word),
            e.Proposed(seat, text, council.version),
            e.Challenged(seat, word, council.last),
            *(e.Withdrew(seat, c.number, council.last) for c in council.open_challenges[-1:]),
        ]
        self.wire.append(self.random.choice(moves))

    def forge(self):
        if not (versions := self.sitting.council.versions):
            return
        real, other = self.sitting.agreement(self.seat()), self.random.choice(versions)
        forgeries = [
            evolve(real, digest=f"{self.random.getrandbits(48):012x}"),
            evolve(real, digest=real.digest[: self.random.randrange(12)]),
            evolve(real, digest=other.digest),
            evolve(real, version=other.number, digest=other.digest),
            evolve(real, seen=real.seen + 1000),
            evolve(real, seat="mallory"),
            e.Found(real.seat, str(real)),
        ]
        self.wire.append(self.random.choice(forgeries))

    def deliver(self):
        if self.wire:
            place = self.random.randrange(len(self.wire))
            is_repeated = self.random.random() < 0.2
            self.attempt(self.wire[place] if is_repeated else self.wire.pop(place))

    def comment(self):
        self.attempt(e.Commented("bob", "Everybody agrees with version 1."))

    def steer(self):
        orders = {
            e.Paused("alice"): 1,
            e.Resumed("alice"): 8,
            e.Removed("alice", self.seat()): 2,
            e.Added("alice", self.seat()): 12,
            e.CommentsClosed("alice"): 1,
            e.Cancelled("alice"): 0.3,
        }
        self.attempt(*self.random.choices(list(orders), list(orders.values())))

    def advance(self):
        due = self.sitting.advance(caught_up=self.random.random() < 0.7)
        self.tally.update(type(event).__name__ for event in due)

    def rest(self):
        for seat in self.random.sample(self.sitting.busy, min(len(self.sitting.busy), 2)):
            tokens, failed = self.random.randrange(1000), self.random.random() < 0.2
            self.sitting.rest(seat, tokens=tokens, failed=failed)

    def crash(self):
        before, after = self.sitting.council, self.sitting.recovered()
        assert (after, list(after.members)) == (before, list(before.members))
        self.sitting.council = after
        self.tally["crash"] += 1

    def carry_on(self):
        council, record = self.sitting.council, self.sitting.record
        self.tally[council.phase, council.goal] += 1
        is_agreed = isinstance(record[-1], e.Closed)
        assert ("has agreed" in views.verdict(1, council)) == is_agreed
        assert ("not agreed" not in views.result(1, council, record)) == is_agreed
        briefing.opening(council, record, next(iter(council.members)), 0)
        goal = self.random.choice(list(Goal)) if is_agreed else council.goal
        assert self.attempt(e.Reopened("alice", "Go on.", goal))

    def attempt(self, event):
        try:
            number = self.sitting.take(event)
        except Refused as refusal:
            self.tally[type(refusal).__name__] += 1
            return None
        self.tally[type(event).__name__ if number else "repeat"] += 1
        return number


def test_it_never_closes_falsely_and_always_ends():
    tally = sum((Storm(seed).run() for seed in SEEDS), Counter())
    endings = [(phase, goal) for phase in (Phase.AGREED, Phase.NO_AGREEMENT) for goal in Goal]
    kinds = ["Withdrew", "Added", "Removed", "Paused", "Resumed", "Commented", "Cancelled"]
    exercised = [*endings, *kinds, "Stale", "Refused", "repeat", "crash"]
    assert [each for each in exercised if tally[each] < 5] == [], tally


@pytest.mark.parametrize(
    ("condition", "fault"), [("is_current", "stale"), ("is_informed", "uninformed")]
)
def test_it_fails_without_a_condition(monkeypatch, condition, fault):
    monkeypatch.setattr(rules, condition, lambda *_: True)
    with pytest.raises(oracle.FalseAgreement, match=f"'{fault}'"):
        list(map(Storm.run, map(Storm, SEEDS)))
