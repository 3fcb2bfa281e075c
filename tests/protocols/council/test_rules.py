import hashlib
import sys

import pytest
from attrs import evolve

from protocols.council import briefing, rules, views
from protocols.council import events as e
from protocols.council.events import Goal, Phase
from protocols.council.rules import Stale
from protocols.council.state import Council, Fate
from protocols.refusal import Refused
from tests.protocols.council.sitting import SEATS, Sitting, plan_text

PLAN = e.Reopened("alice", "Plan it.", Goal.PLAN)
FOLLOW_UP = e.Reopened("alice", "And the index?", Goal.OUTCOME)


@pytest.fixture
def sitting():
    """With a first version, and every seat at work."""
    sitting = Sitting()
    sitting.advance()
    sitting.propose("ada", "Shard it.")
    return sitting


def agreeing(sitting):
    council = sitting.council
    return [seat for seat, member in council.members.items() if rules.agrees(council, member)]


def fates(sitting):
    return [challenge.fate for challenge in sitting.council.challenges]


def refuses(sitting, event, why):
    with pytest.raises(Refused, match=why):
        sitting.take(event)


# Versions


def test_a_version_has_a_number_and_the_hash_of_its_text(sitting):
    current = sitting.council.current
    assert (current.number, current.digest) == (1, hashlib.sha256(b"Shard it.").hexdigest())


@pytest.mark.parametrize("base", [-1, 0, 2])
def test_a_revision_of_another_version_is_refused(sitting, base):
    with pytest.raises(Stale, match=f"built on version {base}, but the current one is 1"):
        sitting.take(e.Proposed("bo", "Do not.", base))


@pytest.mark.parametrize("base", [0, 1])
def test_identical_text_is_no_new_version(sitting, base):
    sitting.agree("cy")
    assert sitting.take(e.Proposed("bo", " Shard it.\r\n", base)) is None
    assert agreeing(sitting) == ["cy"]


def test_a_return_to_an_old_text_does_not_revive_its_agreements(sitting):
    late = sitting.agreement("cy")
    sitting.agree("ada", "bo")
    sitting.propose("bo", "Do not.")
    sitting.propose("ada", "Shard it.")
    assert agreeing(sitting) == []
    refuses(sitting, late, "agreed with version 1, but the current one is 3")


@pytest.mark.parametrize(
    ("move", "why"),
    [
        (e.Found("ada", " \n"), "is empty"),
        (e.Found("ada", "x" * 8001), "8,000 characters"),
        (e.Challenged("ada", "x" * 8001, 1), "8,000 characters"),
        (e.Proposed("ada", "x" * 64_001, 1), "64,000 characters"),
        (e.Challenged("ada", "No.", 99), "no event 99"),
        (e.Challenged("ada", "No.", -1), "no event -1"),
        (e.Found("mallory", "Hello."), "not on this council"),
    ],
)
def test_a_bad_move_is_refused(sitting, move, why):
    refuses(sitting, move, why)


def test_a_finding_is_kept_once_and_without_control_characters(sitting):
    assert sitting.take(e.Found("ada", "a\x00\x1b"))
    assert sitting.take(e.Found("ada", "a\x00\x1b")) is None
    assert sitting.council.findings == (e.Found("ada", "a<U+0000><U+001B>"),)


# Stances


def test_it_closes_at_the_last_agreement_once_the_room_has_caught_up(sitting):
    sitting.agree("ada", "bo")
    assert sitting.advance() == []
    sitting.agree("cy")
    assert rules.may_close(sitting.council)
    assert sitting.advance(caught_up=False) == []
    assert sitting.advance() == [e.Closed()]
    refuses(sitting, e.Challenged("bo", "Wait.", sitting.council.last), "not in session")


def test_an_agreement_needs_twelve_digits_of_the_hash(sitting):
    real = sitting.agreement("bo")
    for digest in ("", real.digest[:11], "0" * 12, sitting.council.current.digest + "0"):
        refuses(sitting, evolve(real, digest=digest), "not the hash")
    assert sitting.take(evolve(real, digest=sitting.council.current.digest))


def test_there_is_nothing_to_agree_with_at_first():
    refuses(Sitting(), e.Agreed("ada", 0, "", 1), "no outcome to agree with")


@pytest.mark.parametrize("news", [e.Commented("bob", "Costs?"), e.Challenged("cy", "No.", 5)])
def test_all_must_agree_again_after_a_comment_or_a_challenge(sitting, news):
    late = sitting.agreement("bo")
    sitting.agree("ada")
    sitting.take(news)
    assert agreeing(sitting) == []
    refuses(sitting, late, "news that you had not seen")
    sitting.agree()
    assert sitting.advance() == [e.Closed()]


def test_a_challenge_outlasts_a_revision_until_its_author_agrees(sitting):
    sitting.challenge("bo")
    sitting.propose("ada", "Shard it later.")
    sitting.agree("ada", "cy")
    assert (fates(sitting), rules.may_close(sitting.council)) == ([Fate.OPEN], False)
    sitting.agree("bo")
    assert (fates(sitting), rules.may_close(sitting.council)) == ([Fate.SETTLED], True)


def test_withdrawing_a_challenge_does_not_bring_back_an_agreement(sitting):
    sitting.agree("bo")
    number = sitting.challenge("bo")
    sitting.take(e.Withdrew("bo", number, number))
    sitting.agree("ada", "cy")
    assert (fates(sitting), agreeing(sitting)) == ([Fate.WITHDRAWN], ["ada", "cy"])


def test_only_its_author_withdraws_a_challenge_and_only_after_raising_it(sitting):
    number = sitting.challenge("bo")
    refuses(sitting, e.Withdrew("cy", number, number), "no open challenge")
    refuses(sitting, e.Withdrew("bo", number, number - 1), "older than challenge")


def test_a_repeated_stance_changes_nothing(sitting):
    challenge = e.Challenged("bo", "No.", sitting.council.last)
    number = sitting.take(challenge)
    sitting.propose("ada", "Shard it later.")
    assert sitting.take(challenge) is None
    for make in (lambda: e.Withdrew("bo", number, number), lambda: sitting.agreement("bo")):
        stance = make()
        assert sitting.take(stance)
        assert sitting.take(stance) is None


def test_a_late_challenge_cannot_undo_a_newer_agreement(sitting):
    late = e.Challenged("bo", "No.", sitting.council.last)
    sitting.agree("bo")
    refuses(sitting, late, "older than your last stance")


def test_a_replayed_agreement_cannot_undo_a_newer_challenge(sitting):
    sitting.take(replayed := sitting.agreement("bo"))
    sitting.challenge("bo")
    refuses(sitting, replayed, "news that you had not seen")


def test_a_challenge_is_to_the_version_that_its_author_had_seen(sitting):
    late = e.Challenged("bo", "No.", sitting.council.last)
    sitting.propose("ada", "Shard it later.")
    sitting.take(late)
    assert [challenge.version for challenge in sitting.council.open_challenges] == [1]
    sitting.rest("bo")
    assert sitting.advance() == [e.Woken("bo", asked_again=True)]


# Waking


def test_every_seat_starts_at_once():
    assert Sitting().advance() == [e.Woken(seat) for seat in SEATS]


def test_a_busy_seat_is_woken_once_for_all_that_it_missed(sitting):
    through = sitting.council.last
    for number in range(5):
        sitting.take(e.Found("ada", f"Finding {number}"))
        assert sitting.advance() == []
    sitting.enter(e.Rested("bo", through))
    assert (sitting.advance(), sitting.advance()) == ([e.Woken("bo")], [])


def test_a_seat_that_agrees_is_woken_only_when_that_stops_counting(sitting):
    sitting.agree("bo")
    sitting.rest("bo")
    sitting.take(e.Found("ada", "It is big."))
    assert sitting.advance() == []
    sitting.challenge("cy")
    assert sitting.advance() == [e.Woken("bo")]


@pytest.mark.parametrize("failed", [False, True])
def test_a_silent_or_failing_seat_is_asked_twice_more_and_never_counted(sitting, failed):
    sitting.agree("ada", "bo")
    sitting.rest("ada", "bo")
    for _ in range(2):
        sitting.rest("cy", failed=failed)
        assert sitting.advance() == [e.Woken("cy", asked_again=True)]
    sitting.rest("cy", failed=failed)
    assert sitting.advance() == [e.GaveUp("cy did not agree, though asked again")]


def test_an_objector_waits_for_the_others_before_it_is_asked_again(sitting):
    sitting.challenge("cy")
    sitting.rest("cy")
    assert sitting.advance() == []
    sitting.agree("ada", "bo")
    sitting.rest("ada", "bo")
    assert sitting.advance() == [e.Woken("cy", asked_again=True)]


def test_what_a_failed_turn_passed_over_is_still_to_be_read(sitting):
    sitting.challenge("ada")
    sitting.rest("bo", failed=True)
    sitting.advance()
    sitting.enter(e.Rested("bo", through=2))  # only the first page of the news
    assert sitting.council.members["bo"].through == 2
    assert sitting.advance() == [e.Woken("bo")]


# Limits


def test_it_ends_when_a_seat_that_must_agree_has_no_turn_left():
    sitting = Sitting(turns=1)
    sitting.advance()
    sitting.propose("ada", "Shard it.")
    sitting.agree("ada", "bo")
    sitting.rest(*SEATS)
    assert sitting.advance() == [e.GaveUp("cy had no turn left")]


def test_time_ends_it_and_a_pause_stops_the_clock(sitting):
    sitting.now = 600
    sitting.take(e.Paused("alice"))
    sitting.now = 10_600
    assert sitting.advance() == []
    sitting.take(e.Resumed("alice"))
    sitting.now = 13_599
    assert sitting.advance() == [e.Woken(seat) for seat in SEATS]
    sitting.now = 13_600
    assert sitting.advance() == [e.GaveUp("its 60 minutes ran out")]


def test_it_does_not_wait_for_ever_for_the_room(sitting):
    sitting.agree()
    sitting.now = 3600
    assert sitting.advance(caught_up=False) == [e.GaveUp("its 60 minutes ran out")]


def test_tokens_end_it_even_in_mid_turn(sitting):
    sitting.agree("ada")
    sitting.rest("ada", tokens=600_000)
    assert sitting.advance(spending=399_999) == []
    assert sitting.advance(spending=400_000) == [e.GaveUp("its 1,000,000 tokens ran out")]


def test_a_seat_that_goes_round_in_circles_is_ended_and_no_move_costs_more_for_it(sitting):
    def calls_for_a_revision():
        calls = []
        sys.setprofile(lambda *_: calls.append(None))
        try:
            number = sitting.propose("ada", f"{sitting.council.last}\n".ljust(64_000, "x"))
            briefing.news(sitting.council, sitting.record, "bo", number - 1)
            views.status(1, sitting.council)
        finally:
            sys.setprofile(None)
        return len(calls)

    early = [calls_for_a_revision() for _ in range(3)][-1]
    while sitting.council.last < rules.MOST_EVENTS - 2:
        sitting.propose("ada", f"Version {sitting.council.last}")
    assert sitting.advance() == []
    assert [calls_for_a_revision() for _ in range(2)][-1] < 2 * early
    assert sitting.advance() == [e.GaveUp("it reached 2,000 events")]


# Operators


@pytest.mark.parametrize("count", [0, 1, 17])
def test_a_council_opens_with_2_to_16_seats(count):
    with pytest.raises(Refused, match="from 2 to 16"):
        Sitting([f"seat{number}" for number in range(count)])


def test_a_thread_has_one_council(sitting):
    refuses(sitting, sitting.record[0], "has its council")
    with pytest.raises(Refused, match="has no council"):
        rules.admit(Council(), e.Paused("alice"))


def test_a_paused_council_hears_people_but_neither_seats_nor_closes(sitting):
    sitting.agree()
    sitting.take(e.Paused("alice"))
    assert (sitting.busy, sitting.advance(), rules.may_close(sitting.council)) == ([], [], False)
    refuses(sitting, e.Found("ada", "More."), "not in session")
    assert sitting.take(e.Commented("bob", "Costs?"))


def test_a_repeated_order_changes_nothing(sitting):
    for order in (e.Paused("a"), e.Resumed("a"), e.CommentsClosed("a"), e.Added("a", "di")):
        assert sitting.take(order)
        assert sitting.take(order) is None


def test_no_comment_reaches_it_once_they_are_closed(sitting):
    sitting.take(e.CommentsClosed("alice"))
    assert sitting.take(e.Commented("bob", "Costs?")) is None


def test_a_removed_seats_challenges_stop_blocking(sitting):
    sitting.challenge("cy")
    sitting.agree("ada", "bo")
    sitting.take(e.Removed("alice", "cy"))
    assert (fates(sitting), sitting.advance()) == ([Fate.UNRESOLVED], [e.Closed()])


def test_a_seat_that_is_added_again_must_agree_again(sitting):
    sitting.take(replayed := sitting.agreement("cy"))
    sitting.agree()
    sitting.take(e.Removed("alice", "cy"))
    sitting.take(e.Added("alice", "cy"))
    assert sitting.advance() == [e.Woken("cy")]
    refuses(sitting, replayed, "news that you had not seen")


def test_the_roster_stays_within_its_bounds():
    refuses(Sitting([f"seat{n}" for n in range(16)]), e.Added("alice", "di"), "16 seats at most")
    sitting = Sitting(["ada", "bo"])
    sitting.take(e.Removed("alice", "bo"))
    refuses(sitting, e.Removed("alice", "bo"), "not on this council")
    refuses(sitting, e.Removed("alice", "ada"), "its last seat")


def test_no_seat_is_added_to_an_agreement(sitting):
    sitting.settle()
    refuses(sitting, e.Added("alice", "di"), "reopen the council first")
    refuses(sitting, e.Cancelled("alice"), "has finished")


def test_a_cancelled_council_stays_so_even_if_its_dissenter_goes(sitting):
    sitting.agree("ada", "bo")
    sitting.take(e.Cancelled("alice"))
    sitting.take(e.Removed("alice", "cy"))
    assert (sitting.advance(), sitting.council.phase) == ([], Phase.CANCELLED)


# Carrying on


def test_a_reopening_keeps_the_outcome_and_renews_the_agreements_and_limits(sitting):
    refuses(sitting, FOLLOW_UP, "has not finished")
    replayed = sitting.agreement("bo")
    sitting.rest("ada", tokens=999_999)
    sitting.settle()
    sitting.now = 9000
    sitting.take(FOLLOW_UP)
    assert (agreeing(sitting), sitting.council.version) == ([], 1)
    assert sitting.advance(spending=5) == [e.Woken(seat) for seat in SEATS]
    refuses(sitting, replayed, "news that you had not seen")


def test_only_an_agreed_outcome_becomes_a_plan(sitting):
    sitting.take(e.Cancelled("alice"))
    refuses(sitting, PLAN, "only an agreed outcome")


def test_a_plan_goes_through_the_same_agreement(sitting):
    sitting.settle()
    sitting.take(PLAN)
    refuses(sitting, sitting.agreement("bo"), "no plan to agree with")
    refuses(sitting, e.Proposed("bo", "Just do it.", 1), "a plan is JSON")
    sitting.propose("bo", plan_text("a"))
    assert sitting.propose("cy", plan_text("a").replace(", ", ",\n")) is None
    sitting.settle(plan_text("a", "b"))
    assert (sitting.council.goal, sitting.council.version) == (Goal.PLAN, 3)


def test_a_plan_is_measured_as_it_is_stored(sitting):
    sitting.settle()
    sitting.take(PLAN)
    refuses(sitting, e.Proposed("bo", plan_text("a", checks=["x"] * 9000), 1), "64,000")


def test_an_outcome_can_be_agreed_again_after_a_plan_that_was_never_drafted(sitting):
    sitting.settle()
    for order in (PLAN, e.Cancelled("alice"), FOLLOW_UP):
        sitting.take(order)
    sitting.settle()
    assert sitting.council.version == 1
