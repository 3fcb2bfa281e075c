"""What people are shown of a council: its posts, its status, its result and its panel."""

import difflib
from collections.abc import Sequence
from typing import Any

from attrs import asdict

from protocols.council import events as e
from protocols.council import plan, rules
from protocols.council.events import Event, Goal, Phase
from protocols.council.state import DIGEST_LENGTH, Council, Version
from protocols.replies import fenced
from protocols.text import as_quotation

_STATUS_DIFFERENCE = 1200
_STATUS_CHALLENGES = 5
_GIST = 160
_COMPARED_LINES = 2000


def stance(council: Council, seat: str) -> str:
    member = council.members[seat]
    own = [str(challenge.number) for challenge in council.open_challenges if challenge.seat == seat]
    if rules.agrees(council, member):
        return f"agrees with version {member.agreed}"
    if own:
        return f"challenges ({', '.join(own)})"
    if member.agreed and rules.is_current(council, member.agreed):
        return "agreed before the latest challenge or comment"
    return f"agreed only with version {member.agreed}" if member.agreed else "has taken no stance"


def difference(council: Council, since: int) -> str:
    old = council.versions[since - 1].text.split("\n") if since else []
    new, names = council.versions[-1].text.split("\n"), (f"version {since}", f"version {council.version}")
    if len(old) + len(new) > _COMPARED_LINES:  # difflib can take the square of that
        return "(They are too long to compare.)"
    return "\n".join(difflib.unified_diff(old, new, *names, lineterm="", n=2))


def announcement(order: e.Order) -> str:
    match order:
        case e.Reopened(by, _, Goal.PLAN):
            return f"{by} reopened the council, for a plan."
        case e.Reopened(by):
            return f"{by} reopened the council."
        case e.Added(by, seat):
            return f"{by} added {seat} to the council."
        case e.Removed(by, seat):
            return f"{by} removed {seat} from the council."
        case e.CommentsClosed(by):
            return f"{by} closed the council to comments."
    return f"{order.by} {type(order).__name__.lower()} the council."


def post_for(council: Council, event: Event) -> str | None:
    """What the thread is told of the council's last event. The status shows the rest."""
    match event:
        case e.Found(_, text):
            return f"**Finding**\n\n{text}"
        case e.Challenged(_, text):
            return f"**Challenge {council.last}**, to version {council.version}\n\n{text}"
        case e.Withdrew(_, number):
            return f"I withdraw challenge {number}."
        case e.Proposed():
            is_draft = council.version == council.first_eligible
            change = fenced(difference(council, council.version - 1), "diff")
            body = _readable(council) if is_draft else change
            return f"**{_title(council.versions[-1]).capitalize()}**\n\n{body}"
        case e.Opened() | e.Cancelled():
            return None
    return announcement(event) if isinstance(event, e.Order) else None


def status(number: int, council: Council) -> str:
    current = council.current
    lines = [f"#### Council {number}: {council.phase}", ""]
    lines += [f"It is at {_title(current)}, by {current.author}." if current else "No draft yet.", ""]
    lines += ["| Seat | Stance | Turns |", "|---|---|---|"]
    for seat, member in council.members.items():
        lines.append(f"| {seat} | {stance(council, seat)} | {member.turns}{', at work' * member.is_busy} |")
    challenges = council.open_challenges
    for challenge in challenges[-_STATUS_CHALLENGES:]:
        lines += ["", f"Challenge {challenge.number}, by {challenge.seat}:", as_quotation(_gist(challenge.text))]
    if council.version > council.first_eligible:
        change = difference(council, council.version - 1)
        lines += ["", fenced(_gist(change, _STATUS_DIFFERENCE, keep_lines=True), "diff")]
    return "\n".join(lines)


def verdict(number: int, council: Council) -> str:
    """The closing post."""
    if council.phase is Phase.AGREED:
        seats, title = ", ".join(council.members), _title(council.versions[-1])
        return f"#### Council {number} has agreed\n\n{seats} agree with {title}.\n\n{_readable(council)}"
    heading = "was cancelled" if council.phase is Phase.CANCELLED else "reached no agreement"
    latest = f"The latest was {_title(council.current)}." if council.current else "There was no draft."
    lines = [f"#### Council {number} {heading}", "", f"It ended because {council.reason}. {latest}", ""]
    for seat in council.members:
        lines.append(f"- {seat} {stance(council, seat)}")
        lines += (f"  - {_gist(c.text)}" for c in council.open_challenges if c.seat == seat)
    return "\n".join(lines)


def result(number: int, council: Council, record: Sequence[Event]) -> str:
    """The document. Whatever a seat or a person wrote is quoted."""
    assert council.opened
    current = council.current
    ending = "" if council.phase is Phase.AGREED else f"It ended because {council.reason}."
    sections = {
        "Question": [as_quotation(q) for q in dict.fromkeys([council.opened.question, council.question])],
        f"{council.goal.capitalize()}, {'agreed' if council.phase is Phase.AGREED else 'not agreed'}": [
            f"Version {current.number}, by {current.author}. SHA-256 `{current.digest}`.",
            fenced(current.text, "json" if _is_plan(council) else "markdown"),
        ] if current else [],
        "Stances": [
            f"- {seat} {stance(council, seat)}"
            + (f", `{current.digest}`" if current and rules.agrees(council, member) else "")
            for seat, member in council.members.items()
        ],
        "Challenges": [
            f"{c.number}, by {c.seat}, to version {c.version} ({c.fate}):\n{as_quotation(c.text)}"
            for c in council.challenges
        ],
        "Findings": [f"By {found.seat}:\n{as_quotation(found.text)}" for found in council.findings],
        "Operators' acts": [f"- {announcement(act)}" for act in record if isinstance(act, e.Order)],
    }  # fmt: skip
    parts = [f"# Council {number}: {council.phase}", ending]
    for heading, entries in sections.items():
        parts += [f"## {heading}", *(entries or ["None."])]
    return "\n\n".join(filter(None, parts)) + "\n"


def panel(council: Council) -> dict[str, Any]:
    assert council.opened
    opened, current = council.opened, council.current
    return {
        "phase": council.phase,
        "reason": council.reason,
        "goal": council.goal,
        "opened_by": opened.by,
        "question": opened.question,
        "follow_up": council.question if council.began_after else None,
        "documents": opened.documents,
        "takes_comments": council.takes_comments,
        "last_event": council.last,
        "limits": {"turns": opened.turns, "minutes": opened.minutes, "tokens": opened.tokens},
        "deadline": council.deadline,
        "tokens": council.tokens,
        "version": current and {**asdict(current), "markdown": _readable(council)},
        "difference": difference(council, council.version - 1) if council.version > 1 else None,
        "seats": [
            {
                "name": seat,
                "role": member.role,
                "agrees": rules.agrees(council, member),
                "stance": stance(council, seat),
                "working": member.is_busy,
                "turns": member.turns,
            }
            for seat, member in council.members.items()
        ],
        "challenges": [asdict(challenge) for challenge in council.challenges],
        "findings": [asdict(found) for found in council.findings],
    }


def _is_plan(council: Council) -> bool:
    return council.goal is Goal.PLAN and council.version >= council.first_eligible


def _readable(council: Council) -> str:
    text = council.versions[-1].text
    return plan.as_markdown(plan.parse(text)) if _is_plan(council) else text


def _title(version: Version) -> str:
    return f"version {version.number} (`{version.digest[:DIGEST_LENGTH]}`)"


def _gist(text: str, length: int = _GIST, *, keep_lines: bool = False) -> str:
    text = text if keep_lines else " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"
