"""What people are shown of a council: its posts, its status, its result and its panel."""

import difflib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from attrs import asdict

from protocols.council import events as e
from protocols.council import plan, rules
from protocols.council.events import Event, Goal, Phase
from protocols.council.state import DIGEST_LENGTH, Council, Fate, Version
from protocols.replies import fenced
from protocols.text import quote

_STATUS_LENGTH = 3800
"""A little under the shortest post that a chat allows."""
_STATUS_DIFFERENCE = 1200
_CHALLENGES_SHOWN = 5
_GIST = 160
_COMPARED_LINES = 2000


def stance(council: Council, seat: str) -> str:
    member = council.members[seat]
    if rules.agrees(council, member):
        return f"agrees with version {member.agreed}"
    if own := council.challenges_by(seat):
        latest = ", ".join(str(challenge.number) for challenge in own[-_CHALLENGES_SHOWN:])
        return f"challenges (no. {'…, ' * (len(own) > _CHALLENGES_SHOWN)}{latest})"
    if member.agreed and rules.is_current(council, member.agreed):
        return "agreed before the latest challenge or comment"
    return f"agreed only with version {member.agreed}" if member.agreed else "has taken no stance"


def difference(council: Council, since: int) -> str:
    return _difference(council.versions[since - 1] if since else None, council.versions[-1])


def _last_change(council: Council) -> str | None:
    """None for a first draft: a plan is no revision of the outcome that it is for."""
    if council.version < 2 or any(v.goal is not council.goal for v in council.versions[-2:]):
        return None
    return difference(council, council.version - 1)


@lru_cache(maxsize=16)  # the status shows it after every event
def _difference(before: Version | None, after: Version) -> str:
    old, new = before.text.split("\n") if before else [], after.text.split("\n")
    if len(old) + len(new) > _COMPARED_LINES:  # difflib can take the square of that
        return "(They are too long to compare.)"
    names = f"version {before.number if before else 0}", f"version {after.number}"
    return "\n".join(difflib.unified_diff(old, new, *names, lineterm="", n=2))


def announcement(directive: e.Directive) -> str:
    match directive:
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
    return f"{directive.by} {type(directive).__name__.lower()} the council."


def post_for(council: Council, event: Event) -> str | None:
    """What the thread is told of the council's last event. The status shows the rest."""
    match event:
        case e.Found(_, text):
            return f"**Finding**\n\n{text}"
        case e.Challenged(_, text):
            version = council.challenges[-1].version
            return f"**Challenge {council.last}**, to version {version}\n\n{text}"
        case e.Withdrew(_, number):
            return f"I withdraw challenge {number}."
        case e.Proposed():
            heading = f"**I propose {_title(council.versions[-1])}**"
            change = _last_change(council)
            body = fenced(change, "diff") if change else _readable(council.versions[-1])
            return f"{heading}\n\n{body}"
        case e.Opened() | e.Cancelled():
            return None
    return announcement(event) if isinstance(event, e.Directive) else None


def status(number: int, council: Council) -> str:
    """It fits one post. What there is no room for is left to the panel."""
    current, challenges = council.current, council.open_challenges
    rows = [
        f"| {seat} | {stance(council, seat)} | {member.turns}{', at work' * member.is_busy} |"
        for seat, member in council.members.items()
    ]
    parts = [
        f"#### Council {number}: {council.phase}",
        f"It is at {_title(current)}, by {current.author}." if current else "No draft yet.",
        "\n".join(["| Seat | Stance | Turns |", "|---|---|---|", *rows]),
    ]
    details = [
        f"Challenge {challenge.number}, by {challenge.seat}:\n{quote(_gist(challenge.text))}"
        for challenge in challenges[-_CHALLENGES_SHOWN:]
    ]
    if change := _last_change(council):
        details.append(fenced(_cut(change, _STATUS_DIFFERENCE), "diff"))
    for detail in details:
        if len("\n\n".join([*parts, detail])) <= _STATUS_LENGTH:
            parts.append(detail)
    return "\n\n".join(parts)


def verdict(number: int, council: Council) -> str:
    """The closing post."""
    current = council.current
    unresolved = [
        f"Challenge {c.number}, by {c.seat}, is {c.fate}.\n{quote(_gist(c.text))}"
        for c in council.challenges
        if c.fate is Fate.UNRESOLVED
    ]
    if current and council.phase is Phase.AGREED:
        verb = "agrees" if len(council.members) == 1 else "agree"
        who = f"{', '.join(council.members)} {verb} with {_title(current)}."
        heading = f"#### Council {number} has agreed"
        return "\n\n".join([heading, who, *unresolved, _readable(current)])
    ending = "was cancelled" if council.phase is Phase.CANCELLED else "reached no agreement"
    latest = f"The latest was {_title(current)}." if current else "There was no draft."
    dissent = []
    for seat in council.members:
        dissent.append(f"- {seat} {stance(council, seat)}")
        dissent += (f"  {quote(_gist(c.text))}" for c in council.challenges_by(seat))
    why = f"It ended because {council.reason}. {latest}"
    return "\n\n".join([f"#### Council {number} {ending}", why, "\n".join(dissent), *unresolved])


def result(number: int, council: Council, record: Sequence[Event]) -> str:
    """The document. Whatever a seat or a person wrote is quoted."""
    questions = dict.fromkeys(a.question for a in record if isinstance(a, e.Opened | e.Reopened))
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
        "Operators' acts": [f"- {announcement(a)}" for a in record if isinstance(a, e.Directive)],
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
        "version": current and {**asdict(current), "markdown": _readable(current)},
        "difference": _last_change(council),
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
    if not (draft := council.draft):
        return []
    source = f"Version {draft.number}, by {draft.author}. SHA-256 `{draft.digest}`."
    return [source, fenced(draft.text, "json" if draft.goal is Goal.PLAN else "markdown")]


def _readable(version: Version) -> str:
    is_plan = version.goal is Goal.PLAN
    return plan.as_markdown(plan.parse(version.text)) if is_plan else version.text


def _title(version: Version) -> str:
    return f"version {version.number} (`{version.digest[:DIGEST_LENGTH]}`)"


def _gist(text: str) -> str:
    return _cut(" ".join(text.split()), _GIST)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
