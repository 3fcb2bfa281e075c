import pytest

from protocols.accounts import Rest, choose, rest, usable
from protocols.transcript import Cause, Trouble

LIMIT = Trouble(Cause.LIMIT, "limit")


@pytest.mark.parametrize(
    ("cause", "waits"),
    [
        (Cause.LIMIT, [60, 120, 240, 480, 960, 1920, 3600, 3600]),
        (Cause.LOGGED_OUT, [600, 1200, 2400, 3600, 3600]),
    ],
)
def test_tries_grow_rare_up_to_an_hour(cause, waits):
    now, last = 0, None
    for wait in waits:
        last = rest(Trouble(cause, ""), now, last)
        assert last.until == now + wait
        now = last.until


@pytest.mark.parametrize(("resets_at", "until"), [(9000, 9000), (100.1, 101), (50, 160)])
def test_the_providers_time_is_used_if_it_lies_ahead(resets_at, until):
    assert rest(Trouble(Cause.LIMIT, "", resets_at), 100, None).until == until


def test_the_same_trouble_in_another_conversation_does_not_lengthen_a_rest():
    first = rest(LIMIT, 0, None)
    assert rest(LIMIT, 59, first) == first


@pytest.mark.parametrize(
    ("switched", "instead_of", "expected"),
    [
        (None, None, ["a"]),
        ("b", "a", ["b", "a"]),
        ("b", "old", ["a"]),
        ("gone", "a", ["a"]),
        ("c", "a", ["c"]),
    ],
)
def test_a_switch_holds_until_the_configuration_changes(switched, instead_of, expected):
    providers = {"a": "claude", "b": "claude", "c": "codex"}
    assert usable(["a"], providers, switched, instead_of) == expected


@pytest.mark.parametrize(
    ("until", "expected"),
    [
        ({}, "b"),
        ({"b": 10}, "b"),
        ({"b": 20}, "a"),
        ({"a": 20, "b": 20}, "c"),
        ({"a": 40, "b": 30, "c": 20}, "c"),
    ],
)
def test_the_account_to_use(until, expected):
    resting = {name: Rest(LIMIT, time, 1) for name, time in until.items()}
    assert choose(["a", "b", "c"], "b", resting, now=10) == expected
