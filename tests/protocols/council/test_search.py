"""The search checks each closing against the oracle, and that it ends from each state."""

import pytest

from protocols.council import rules
from tests.protocols.council import oracle
from tests.protocols.council.search import Bounds, search


def test_three_seats_and_three_versions():
    assert search(Bounds(), check_merging=True).endings["agreed"]


def test_two_seats_that_move_only_in_their_turns():
    found = search(Bounds(seats=2, versions=2, turns=2, steering=False), check_merging=True)
    assert found.endings.keys() == {"agreed", "no agreement"}


@pytest.mark.parametrize(
    ("condition", "fault"), [("is_current", "stale"), ("is_informed", "uninformed")]
)
def test_it_fails_without_a_condition(monkeypatch, condition, fault):
    monkeypatch.setattr(rules, condition, lambda *_: True)
    with pytest.raises(oracle.FalseAgreement, match=f"'{fault}'"):
        search(Bounds())


def test_it_fails_if_a_council_can_wait_for_ever(monkeypatch):
    monkeypatch.setattr(rules, "_wakings", lambda *_: [])
    with pytest.raises(AssertionError, match="does not end"):
        search(Bounds())
