import pytest

from protocols.transcript import Answer, Cause, Progress, Trouble
from protocols.turn import ENTERED_FROM, Approach, GiveUp, Reply, State, TryAgain, judge, set_aside


def ended(outcome):
    return judge(Progress("p", delivered=True, outcome=outcome), Approach.FRESH, 10)


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        (State.QUEUED, {"delivering", "stopped", "failed"}),
        (State.DELIVERING, {"delivering", "delivered", "answered", "posted", "stopped", "failed"}),
        (State.DELIVERED, {"delivering", "answered", "posted", "stopped", "failed"}),
        (State.ANSWERED, {"posted"}),
        (State.POSTED, set()),
        (State.STOPPED, {"queued"}),
        (State.FAILED, {"queued"}),
    ],
)
def test_what_may_follow_each_state(state, expected):
    assert {after for after in State if state in ENTERED_FROM[after]} == expected


@pytest.mark.parametrize(
    ("delivered", "before", "after"),
    [
        (False, Approach.FRESH, Approach.POSSIBLY_BEGUN),
        (False, Approach.POSSIBLY_BEGUN, Approach.POSSIBLY_BEGUN),
        (False, Approach.CONTINUE, Approach.CONTINUE),
        *((True, before, Approach.CONTINUE) for before in Approach),
    ],
)
def test_an_interrupted_turn_never_starts_afresh(delivered, before, after):
    assert judge(Progress("p", delivered=delivered), before, 10) == TryAgain(after)


def test_a_finished_answer_is_posted_in_parts():
    assert ended(Answer("first\n\nsecond")) == Reply(["first", "second"])


@pytest.mark.parametrize("cause", [Cause.LIMIT, Cause.LOGGED_OUT])
def test_an_accounts_trouble_keeps_the_turn(cause):
    trouble = Trouble(cause, "no")
    assert ended(trouble) == TryAgain(Approach.CONTINUE, trouble)


@pytest.mark.parametrize(
    ("outcome", "reason", "too_long"),
    [
        (Answer(" \n"), "without saying anything", False),
        (Trouble(Cause.TOO_LONG, ""), "too long", True),
        (Trouble(Cause.INTERRUPTED, ""), "interrupted", False),
        (Trouble(Cause.API, "overloaded"), "overloaded", False),
    ],
)
def test_other_endings_fail_with_a_reason(outcome, reason, too_long):
    verdict = ended(outcome)
    assert reason in verdict.reason
    assert verdict.too_long == too_long


def test_the_third_failure_sets_a_turn_aside():
    assert set_aside(2, "it hung") is None
    assert set_aside(3, "it hung") == GiveUp("it failed 3 times, the last because it hung")
