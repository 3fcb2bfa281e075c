"""What people are shown of a council: its posts, its status, its result and its panel."""

import difflib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from attrs import asdict

from protocols.council import events as e
from protocols.council import plan, rules
from protocols.council.events import Event, Goal, Phase
from protocols.council.state import DIGEST_LENGTH, Council, Version
from protocols.replies import fenced
from protocols.text import quote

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
    return _difference(council.versions[since - 1] if since else None, council.versions[-1])


@lru_cache(maxsize=16)  # the status shows it after every event
def _difference(before: Version | None, after: Version) -> str:
    old, new = before.text.split("\n") if before else [], after.text.split("\n")
    if len(old) + len(new) > _COMPARED_LINES:  # difflib can take the square of that
        return "(They are too long to compare.)"
    names = f"version {before.number if before else 0}", f"version {after.number}"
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
            heading = f"**I propose {_title(council.versions[-1])}**"
            if council.version == council.first_eligible:
                return f"{heading}\n\n{_readable(council)}"
            return f"{heading}\n\n{fenced(difference(council, council.version - 1), 'diff')}"
        case e.Opened() | e.Cancelled():
            return None
    return announcement(event) if isinstance(event, e.Order) else None


def status(number: int, council: Council) -> str:
    current = council.current
    lines = [f"#### Council {number}: {council.phase}", ""]
    lines += [
        f"It is at {_title(current)}, by {current.author}." if current else "No draft yet.",
        "",
    ]
    lines += ["| Seat | Stance | Turns |", "|---|---|---|"]
    for seat, member in council.members.items():
        lines.append(
            f"| {seat} | {stance(council, seat)} | {member.turns}{', at work' * member.is_busy} |"
        )
    challenges = council.open_challenges
    for challenge in challenges[-_STATUS_CHALLENGES:]:
        lines += [
            "",
            f"Challenge {challenge.number}, by {challenge.seat}:",
            quote(_gist(challenge.text)),
        ]
    if council.version > council.first_eligible:
        change = difference(council, council.version - 1)
        lines += ["", fenced(_gist(change, _STATUS_DIFFERENCE, keep_lines=True), "diff")]
    return "\n".join(lines)


def verdict(number: int, council: Council) -> str:
    """The closing post."""
    if council.phase is Phase.AGREED:
        who = f"{', '.join(council.members)} agree with {_title(council.versions[-1])}."
        return f"#### Council {number} has agreed\n\n{who}\n\n{_readable(council)}"
    heading = "was cancelled" if council.phase is Phase.CANCELLED else "reached no agreement"
    latest = (
        f"The latest was {_title(council.current)}." if council.current else "There was no draft."
    )
    lines = [
        f"#### Council {number} {heading}",
        "",
        f"It ended because {council.reason}. {latest}",
        "",
    ]
    for seat in council.members:
        lines.append(f"- {seat} {stance(council, seat)}")
        lines += (f"  - {_gist(c.text)}" for c in council.open_challenges if c.seat == seat)
    return "\n".join(lines)


def result(number: int, council: Council, record: Sequence[Event]) -> str:
    """The document. Whatever a seat or a person wrote is quoted."""
    assert council.opened
    questions = dict.fromkeys([council.opened.question, council.question])
    is_agreed, current = council.phase is Phase.AGREED, council.current
    sections = {
        "Question": [quote(question) for question in questions],
        f"{council.goal.capitalize()}, {'agreed' if is_agreed else 'not agreed'}": _text(council),
        "Stances": [
            f"- {seat} {stance(council, seat)}"
            + (f", `{current.digest}`" if current and rules.agrees(council, member) else "")
            for seat, member in council.members.items()
        ],
        "Challenges": [
            f"{c.number}, by {c.seat}, to version {c.version} ({c.fate}):\n{quote(c.text)}"
            for c in council.challenges
        ],
        "Findings": [f"By {found.seat}:\n{quote(found.text)}" for found in council.findings],
        "Operators' acts": [f"- {announcement(a)}" for a in record if isinstance(a, e.Order)],
    }
    parts = [f"# Council {number}: {council.phase}"]
    parts += [] if is_agreed else [f"It ended because {council.reason}."]
    for heading, entries in sections.items():
        parts += [f"## {heading}", *(entries or ["None."])]
    return "\n\n".join(parts) + "\n"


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


def _text(council: Council) -> list[str]:
    if not (current := council.current):
        return []
    source = f"Version {current.number}, by {current.author}. SHA-256 `{current.digest}`."
    return [source, fenced(current.text, "json" if _is_plan(council) else "markdown")]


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
