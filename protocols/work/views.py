"""What people are shown of a work order: a record for its channel, and where each phase stands."""

from collections.abc import Sequence
from typing import Any

from attrs import asdict

from protocols.replies import fenced, inline_code
from protocols.text import quote
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event, Phase
from protocols.work.reports import Audit, Stack, Trial
from protocols.work.state import Order, State

TITLES = {
    **{phase: phase.title() for phase in Phase},
    Phase.ANALYZER: "Repository Analyzer",
    Phase.SECURITY: "Security Auditor",
    Phase.PERFORMANCE: "Performance Auditor",
}
_SHORT = 12
_FLAWS_SHOWN = 20
_OUTPUT_SHOWN = 1500
_OUTCOMES = {True: "passed", False: "failed", None: "not run"}


def numbered(steps: Sequence[str]) -> str:
    return "\n".join(f"{n}. {' '.join(step.split())}" for n, step in enumerate(steps, start=1))


def commands_of(stack: Stack) -> str:
    lines = {name: line for name, line in asdict(stack).items() if isinstance(line, str)}
    return "\n".join(f"- {name}: {inline_code(line)}" for name, line in lines.items())


def opening(order: Order) -> str:
    opened = order.opened
    cast = ", ".join(f"{TITLES[phase]}: {seat}" for phase, seat in opened.seats.items())
    after = ", ".join(map(str, opened.after))
    return "\n\n".join(
        [
            f"#### Work order {order.id}, for {opened.by}",
            quote(opened.request),
            f"{cast}." + f" It waits for order {after}." * bool(after),
        ]
    )


def record_of(order: Order, event: Event) -> str | None:  # noqa: C901
    """What its channel is told of an event, given the order after it."""
    match event:
        case e.Began() if order.opened.council:
            return (
                f"**Planner:** from council {order.opened.council}\n{quote(numbered(order.steps))}"
            )
        case e.Planned(steps):
            return f"**Planner**\n{quote(numbered(steps))}"
        case e.Analyzed(stack):
            return f"**{TITLES[Phase.ANALYZER]}:** {_stack(stack)}\n{commands_of(stack)}"
        case e.Designed(approach):
            return f"**Architect**\n{quote(approach)}"
        case e.Committed(step=step, commit=commit, parent=parent, summary=summary):
            made = "no change" if commit == parent else f"{_code(commit)}, {summary}"
            return f"**Engineer:** step {step} of {len(order.steps)}, {made}"
        case e.Tried(trial):
            return f"**Engineer:** build and tests of {_code(order.tip)} {_trial(trial)}"
        case e.Judged(commit=commit, ship=ship, reasons=reasons):
            return f"**Reviewer:** {'ship' if ship else 'hold'} {_code(commit)}\n{quote(reasons)}"
        case e.Audited(phase, audit):
            return f"**{TITLES[phase]}**\n{_audit(audit)}"
        case e.Skipped(phase, reason):
            return f"**{TITLES[phase]}:** not run\n{quote(reason)}"
        case e.SentBack(step, by=by):
            who = f"{by} sent it" if by else "It goes"
            return f"{who} back to the Engineer, for step {len(order.steps)}:\n{quote(step)}"
        case e.Finished() | e.Failed() | e.Stopped():
            return _ending(order)
        case e.Resumed(by):
            return f"{by} resumed it."
        case e.Merged(by, commit):
            return f"{by} merged {_code(commit)}. `order push {order.id}` sends it on."
        case e.Pushed(by, branch, commit):
            return f"{by} pushed {inline_code(branch)}, at {_code(commit)}."
        case e.Undone(by, step, commit, on_main):
            where = "the main branch" if on_main else "its branch, which voids the verdict"
            return (
                f"{by} undid {f'step {step}' if step else 'it'}, with {_code(commit)} on {where}."
            )
    return None


def panel(order: Order) -> dict[str, Any]:
    commits = {each.step: each.commit for each in order.done}
    security = order.audits.get(Phase.SECURITY)
    return {
        "id": order.id,
        "state": order.state,
        "reason": order.reason,
        "request": order.opened.request,
        "by": order.opened.by,
        "council": order.opened.council,
        "after": order.opened.after,
        "branch": order.branch,
        "base": order.base or None,
        "commit": order.tip or None,
        "doubts": rules.doubts(order),
        "phases": [_phase(order, phase) for phase in Phase],
        "steps": [
            {"number": number, "text": text, "commit": commits.get(number)}
            for number, text in enumerate(order.steps, start=1)
        ],
        "trial": order.trial and asdict(order.trial),
        "flaws": list(map(asdict, security.flaws)) if security else [],
        "merged": order.merged and asdict(order.merged),
        "pushed": order.pushed and asdict(order.pushed),
        "undone": list(map(asdict, order.undone)),
    }


def _phase(order: Order, phase: Phase) -> dict[str, Any]:
    status, summary = _result(order, phase) or ("waiting", "")
    match rules.next_task(order):
        case rules.Ask(now) | rules.Run(now) | rules.Await(e.Cued(now)) if now is phase:
            status = "running"
    seat = order.opened.seats.get(phase)
    return {"name": phase, "title": TITLES[phase], "by": seat, "status": status, "summary": summary}


def _result(order: Order, phase: Phase) -> tuple[str, str] | None:
    if phase in order.skipped:
        return "not run", order.skipped[phase]
    if audit := order.audits.get(phase):
        status = "findings" if audit.flaws else "partly run" if audit.gaps else "done"
        return status, "\n".join([audit.summary, *(f"Not run: {gap}" for gap in audit.gaps)])
    match phase:
        case Phase.PLANNER if order.steps:
            return "done", f"{len(order.steps)} step{'s' * (len(order.steps) > 1)}"
        case Phase.ANALYZER if order.stack:
            return "done", _stack(order.stack)
        case Phase.ARCHITECT if order.approach:
            return "done", order.approach
        case Phase.ENGINEER if order.state is State.FAILED and order.base:
            return "failed", order.reason
        case Phase.ENGINEER if order.trial:
            tests = f"Build and tests {_OUTCOMES[order.trial.passed]}: {order.trial.summary}"
            status = "partly run" if order.trial.obstacle else "done"
            return "failed" if order.trial.passed is False else status, tests
        case Phase.ENGINEER if order.done:
            return "waiting", f"{len(order.done)} of {len(order.steps)} steps done"
        case Phase.REVIEWER if order.verdict:
            return "ship" if order.verdict.ship else "hold", order.verdict.reasons
    return None


def _ending(order: Order) -> str:
    number = order.id
    if order.state in (State.FAILED, State.STOPPED):
        return (
            f"#### Order {number} has {order.state}\n{quote(order.reason)}\n\nIts work is kept. "
            f"An operator can `order resume {number}`, or `order revise {number} WHAT TO DO`."
        )
    unrun = [TITLES[phase] for phase in Phase if phase in order.skipped]
    unrun += ["build and tests"] * bool(order.trial and order.trial.passed is None)
    notes = [f"Mind that {doubt}." for doubt in rules.doubts(order)]
    notes += [f"Not run: {', '.join(unrun)}."] * bool(unrun)
    words = ", ".join(f"`order {word} {number}`" for word in ("diff", "preview", "merge", "push"))
    heading = f"#### Order {number} is {order.state}, at {_code(order.tip)}"
    return " ".join([f"{heading}\nNothing is merged.", *notes, f"An operator can: {words}."])


def _stack(stack: Stack) -> str:
    return ", ".join(stack.names) or "no stack that Helix knows"


def _trial(trial: Trial) -> str:
    output = f"\n\n{fenced(trial.output[-_OUTPUT_SHOWN:])}" if trial.output else ""
    return f"{_OUTCOMES[trial.passed]}\n{quote(trial.summary)}{output}"


def _audit(audit: Audit) -> str:
    lines = [
        f"- {inline_code(f'{flaw.path}:{flaw.line}')} {inline_code(flaw.text)}"
        for flaw in audit.flaws[:_FLAWS_SHOWN]
    ]
    if (more := len(audit.flaws) - _FLAWS_SHOWN) > 0:
        lines.append(f"- and {more} more")
    lines += (f"- Not run: {inline_code(gap)}" for gap in audit.gaps[:_FLAWS_SHOWN])
    return "\n\n".join([quote(audit.summary), "\n".join(lines)]).strip()


def _code(commit: str) -> str:
    return f"`{commit[:_SHORT]}`"
