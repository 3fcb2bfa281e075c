"""A work order's rules, under any results and any operator."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.refusal import Refused
from protocols.work import briefs, rules, views
from protocols.work import events as e
from protocols.work.events import Phase
from protocols.work.reports import Audit, Flaw, Stack, Trial
from protocols.work.state import ACTIVE, Order, State

SEATS = dict.fromkeys((Phase.PLANNER, Phase.ARCHITECT, Phase.ENGINEER, Phase.REVIEWER), "ada")
ROUNDS = 2
FLAW = Flaw(path="a.py", line=1, rule="secret", text="A key")
BROKEN = Audit(summary="", gaps=["secrets: the scanner failed"], broken=["secrets"])
AUDITS = [Audit(summary="Clean"), Audit(summary="Found", flaws=[FLAW]), BROKEN]
HINDERED = Trial(passed=None, summary="", obstacle="the install failed")
TRIALS = [*(Trial(passed=passed, summary="") for passed in (True, False, None)), HINDERED]
OPERATOR = [e.Stopped("al"), e.Resumed("al"), e.SentBack("More", by="al")]


def results(order):
    """Each event that might come next, if no operator acts."""
    match task := rules.next_task(order):
        case rules.House():
            return [e.Housed()]
        case rules.Begin():
            return [e.Began("0" * 40), e.Failed("no repository")]
        case rules.Ask(phase):
            return [e.Cued(phase, "ada", order.last), rules.broken(phase, "no worktree")]
        case rules.Await(cue):
            ends = [rules.after_turn(order, *end) for end in ((None, "Fine"), ("it died", ""))]
            return [*doings(order, cue), *filter(None, ends)]
        case rules.Run(Phase.ENGINEER):
            return list(map(e.Tried, TRIALS))
        case rules.Run(Phase.ANALYZER):
            return [e.Analyzed(Stack()), e.Skipped(Phase.ANALYZER, "broken")]
        case rules.Run(phase):
            return [*(e.Audited(phase, audit) for audit in AUDITS), e.Skipped(phase, "broken")]
    return [task] if task else []


def doings(order, cue):
    by = {"seat": cue.seat, "turn": cue.turn}
    match cue.phase:
        case Phase.PLANNER if not order.steps:
            return [e.Planned(["One", "Two"], cue.turn)]
        case Phase.REVIEWER if not order.verdict:
            return [e.Judged(commit=order.tip, ship=s, reasons="", **by) for s in (True, False)]
        case Phase.ENGINEER:
            step = {"step": len(order.done) + 1, "parent": order.tip, "base": order.base}
            commits = f"{order.last:040}", order.tip
            return [e.Committed(commit=commit, summary="", **step, **by) for commit in commits]
    return []


def passes(check, *args, **options):
    try:
        check(*args, **options)
    except Refused:
        return False
    return True


def walk(draw, interruptions):
    record = [e.Opened(by="al", request="Do it", seats=SEATS, rounds=ROUNDS)]
    order = Order.of(1, record)
    while True:
        allowed = [each for each in OPERATOR if passes(rules.admit, order, each)]
        if interruptions and (order.state not in ACTIVE or draw(st.integers(0, 9)) == 9):
            interruptions, choices = interruptions - 1, allowed
        else:
            choices = results(order)
        if not choices:
            return
        record.append(event := draw(st.sampled_from(choices)))
        yield (order := order.after(event)), record


@given(st.data())
def test_only_a_commit_that_was_itself_shipped_is_released(data):
    for order, record in walk(data.draw, interruptions=3):
        assert len(record) < 200
        assert order.state is not State.RUNNING or (order.is_housed and order.base)
        views.record_of(order, record[-1])
        shown = {phase["name"]: phase["status"] for phase in views.panel(order)["phases"]}
        assert all(shown[phase] == "not run" for phase in order.skipped)
        assert [step.step for step in order.done] == list(range(1, len(order.done) + 1))
        if passes(rules.check_release, order, None, anyway=False):
            last = max(n for n, event in enumerate(record) if isinstance(event, e.Committed))
            verdicts = [event for event in record[last:] if isinstance(event, e.Judged)]
            assert [(each.commit, each.ship) for each in verdicts] == [(order.tip, True)]
            assert order.trial.passed is not False
            assert shown[Phase.ENGINEER] == shown[Phase.SECURITY] == "done"
    assert Order.of(1, [e.decode(*e.encode(event)) for event in record]).state is order.state


@given(st.data())
def test_left_alone_it_ends_within_its_rounds(data):
    *_, (order, record) = walk(data.draw, interruptions=0)
    assert order.state in (State.READY, State.HELD, State.FAILED)
    assert sum(isinstance(event, e.SentBack) for event in record) <= ROUNDS


def begun(*events):
    opened = e.Opened(by="al", request="Do it", seats=SEATS, rounds=ROUNDS, steps=["One"])
    step = e.Committed(step=1, commit="b", parent="a", base="a", seat="ada", turn=1, summary="")
    return Order.of(1, [opened, e.Housed(), e.Began("a"), step, *events])


def test_a_fix_that_was_stopped_and_revised_is_still_told_what_to_put_right():
    order = begun(e.SentBack("Fix", "A TODO is left"), e.Stopped("al"), e.SentBack("More", by="al"))
    assert "A TODO is left" in briefs.message(order, Phase.ENGINEER, None)


@pytest.mark.parametrize(
    ("event", "why"),
    [
        (e.Tried(HINDERED), r"tests did not run \(the install failed\)"),
        (e.Audited(Phase.SECURITY, BROKEN), "scan failed for secrets"),
        (e.Tried(Trial(passed=None, summary="No tests were found")), None),
        (e.Audited(Phase.SECURITY, Audit(summary="", gaps=["no rules for the language"])), None),
    ],
)
def test_a_check_that_could_not_run_needs_overruling_and_one_with_no_work_does_not(event, why):
    shipped = e.Judged(commit="b", ship=True, reasons="", seat="ada", turn=2)
    order = begun(shipped, event, e.Finished())
    assert passes(rules.check_release, order, None, anyway=False) is (why is None)
    if why:
        with pytest.raises(Refused, match=f"{why}.*--anyway"):
            rules.check_release(order, None, anyway=False)


def test_resuming_tries_again_an_audit_that_was_only_partly_run():
    partly = e.Audited(Phase.SECURITY, BROKEN)
    order = begun(partly, e.Audited(Phase.PERFORMANCE, AUDITS[0]), e.Finished(), e.Resumed("al"))
    assert list(order.audits) == [Phase.PERFORMANCE]


@pytest.mark.parametrize(
    ("families", "reviewer"),
    [
        ({"a": "claude", "b": "claude", "c": "codex"}, "c"),
        ({"a": "claude", "b": "claude"}, "b"),
        ({"a": "claude"}, "a"),
    ],
)
def test_the_reviewer_is_as_far_from_the_engineer_as_the_room_allows(families, reviewer):
    assert rules.cast(families, ["a"], {})[Phase.REVIEWER] == reviewer
