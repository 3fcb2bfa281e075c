"""What a work order does next, and what may be done to it."""

from collections.abc import Mapping, Sequence

from attrs import frozen

from protocols.git import is_short_for
from protocols.refusal import Refused
from protocols.work import events as e
from protocols.work.events import Event, Phase
from protocols.work.state import ACTIVE, Order, State

MOST_STEPS = 30


@frozen
class House:
    pass


@frozen
class Begin:
    pass


@frozen
class Ask:
    phase: Phase


@frozen
class Await:
    cue: e.Cued


@frozen
class Run:
    """A phase that is code or, for the Engineer, the build and the tests."""

    phase: Phase


Task = House | Begin | Ask | Await | Run


def next_task(order: Order) -> Task | Event | None:
    """An event needs no work: it is only to be recorded."""
    if order.state is State.WAITING:
        return Begin() if order.is_housed else House()
    if order.state is not State.RUNNING:
        return None
    if order.cue:
        return Await(order.cue)
    return _prepare(order) or _build(order) or _examine(order) or e.Finished()


def _prepare(order: Order) -> Task | None:
    if not order.steps:
        return Ask(Phase.PLANNER)
    if not (order.stack or Phase.ANALYZER in order.skipped):
        return Run(Phase.ANALYZER)
    if not (order.approach or Phase.ARCHITECT in order.skipped):
        return Ask(Phase.ARCHITECT)
    return None


def _build(order: Order) -> Task | Event | None:
    if len(order.done) < len(order.steps):
        return Ask(Phase.ENGINEER)
    if all(step.commit == step.parent for step in order.done):
        return e.Failed("the Engineer changed nothing")
    if order.trial is None:
        return Run(Phase.ENGINEER)
    if order.trial.passed is not False:
        return None
    if order.rounds_left:
        evidence = f"{order.trial.summary}\n{order.trial.output}"
        return e.SentBack("Make the build and the tests pass", evidence)
    return e.Failed("the build or the tests still fail, and no round is left")


def _examine(order: Order) -> Task | Event | None:
    if order.verdict is None and Phase.REVIEWER not in order.skipped:
        return Ask(Phase.REVIEWER)
    if order.verdict and not order.verdict.ship and order.rounds_left:
        return e.SentBack("Put right what the Reviewer holds it for", order.verdict.reasons)
    for phase in (Phase.SECURITY, Phase.PERFORMANCE):
        if phase not in order.audits and phase not in order.skipped:
            return Run(phase)
    return None


def after_turn(order: Order, failure: str | None, answer: str) -> Event | None:
    """None if it was the Engineer's and went well, so that its work is to be committed."""
    assert order.cue
    match phase := order.cue.phase:
        case Phase.ENGINEER:
            return broken(phase, failure) if failure else None
        case Phase.PLANNER if order.steps:
            return e.Rested()
        case Phase.REVIEWER if order.verdict:
            return e.Rested()
        case Phase.ARCHITECT if answer.strip():
            return e.Designed(answer)
    return broken(phase, failure or f"{order.cue.seat} ended its turn without giving its result")


def broken(phase: Phase, reason: str) -> Event:
    return e.Failed(reason) if phase is Phase.ENGINEER else e.Skipped(phase, reason)


def admit(order: Order, event: Event) -> None:
    """Refuse what a seat or an operator may not do now."""
    match event:
        case e.Planned(turn=turn) | e.Judged(turn=turn) if not order.cue or order.cue.turn != turn:
            raise Refused("the order has gone on without this turn")
        case e.Judged(commit=commit) if commit != order.tip:
            raise Refused(f"the commit under review is {order.tip}")
        case e.Stopped() if order.state not in ACTIVE:
            raise Refused(f"order {order.id} is not running; it is {order.state}")
        case e.Resumed() | e.SentBack(by=str()) | e.Undone(on_main=False):
            _require_at_rest(order)
            if isinstance(event, e.SentBack) and not order.steps:
                raise Refused(f"order {order.id} has no plan yet; resume it, or start another")


def is_repeated(order: Order, event: Event) -> bool:
    """A turn that is continued after a crash may give its result again."""
    if isinstance(event, e.Planned):
        return list(event.steps) == list(order.steps)
    return event == order.verdict


def check_release(order: Order, commit: str | None, *, anyway: bool) -> None:
    """Before its commit is merged, or pushed as a branch."""
    _require_at_rest(order)
    if order.state not in (State.READY, State.HELD):
        raise Refused(f"order {order.id} is {order.state}; resume it, and let it finish")
    check_commit(order, commit)
    if (found := doubts(order)) and not (anyway and commit):
        raise Refused(
            f"{' and '.join(found)}; resume or revise the order or, to take it as it is, "
            f"add `--anyway --commit {order.tip[:12]}`"
        )


def check_commit(order: Order, commit: str | None) -> None:
    if commit is not None and not is_short_for(commit, order.tip):
        raise Refused(f"order {order.id} is at {order.tip[:12]}, not {commit}; look at it again")


def check_earlier(order: Order, earlier: Sequence[Order], *, pushing: bool) -> None:
    """Its commit holds theirs, which its own review and audits have not looked at."""
    for each in earlier:
        if not (each.merged or (pushing and each.pushed and each.pushed.commit == each.tip)):
            act = "merge or push" if pushing else "merge"
            raise Refused(f"order {order.id} builds on order {each.id}; {act} that first")


def doubts(order: Order) -> list[str]:
    """A check that could not run has not passed, or a change could get by through breaking it."""
    found = []
    if order.trial and order.trial.obstacle:
        found.append(f"its build and tests did not run ({order.trial.obstacle})")
    if not order.is_shipped:
        found.append("the Reviewer holds it" if order.verdict else "it has not been reviewed")
    if (audit := order.audits.get(Phase.SECURITY)) and audit.flaws:
        found.append("the Security Auditor has found something in it")
    if audit and audit.broken:
        found.append(f"the Security Auditor's scan failed for {', '.join(audit.broken)}")
    if Phase.SECURITY in order.skipped:
        found.append("the Security Auditor could not examine it")
    return found


def cast(
    families: Mapping[str, str], able: Sequence[str], chosen: Mapping[Phase, str]
) -> dict[Phase, str]:
    """`families` has the seats at hand, in order of preference. Only the `able` can edit files."""
    engineer = chosen.get(Phase.ENGINEER) or next(iter(able), None)
    if engineer is None or engineer not in able:
        raise Refused(
            f"{f'`{engineer}` cannot' if engineer else 'no seat in the room can'} edit files; "
            'the Engineer needs `tools = "ask"` or `"auto"`'
        )
    reviewer = min(families, key=lambda s: (families[s] == families[engineer], s == engineer))
    usual = dict.fromkeys((Phase.PLANNER, Phase.ARCHITECT, Phase.ENGINEER), engineer)
    return {**usual, Phase.REVIEWER: reviewer, **chosen}


def _require_at_rest(order: Order) -> None:
    if order.state in ACTIVE:
        raise Refused(f"order {order.id} is {order.state}; wait for its end, or stop it")
    if order.state is State.MERGED:
        raise Refused(f"order {order.id} is merged; start another, or undo it")
