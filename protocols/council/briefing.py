"""What a seat is told of its council. All that others wrote is quoted, so it can forge nothing."""

from collections.abc import Sequence

from protocols.council import events as e
from protocols.council import plan, rules, views
from protocols.council.events import Event, Goal
from protocols.council.state import DIGEST_LENGTH, Council
from protocols.prompt import quoted
from protocols.refusal import Refused
from protocols.text import quote

_NEWS_LENGTH = 40_000

_HOW = """\
You sit on a council with {others}, who are at work on this at the same time. It ends only when \
every seat agrees with the same exact version of one {goal}. Work through the council's tools, \
as you go: council_finding shares what you learn, council_propose writes or revises the {goal}, \
council_challenge objects, and council_agree agrees, also with a version of your own. Agree \
only if you do. Each result brings what the others have said meanwhile. Take a stance before \
you end your turn, and do not wait for the others: you will be woken by news. Your final \
message goes to the people in the thread, and counts for nothing here; keep it to a line or \
two."""


def opening(council: Council, record: Sequence[Event], seat: str, after: int) -> tuple[str, int]:
    """The message of a seat's turn, and the last event that it brings."""
    assert council.opened
    member, others = council.members[seat], [name for name in council.members if name != seat]
    parts = [_HOW.format(others=", ".join(others) or "nobody else", goal=council.goal)]
    if member.role:
        parts.append(f"Your role:\n{quote(member.role)}")
    parts.append(f"The question, from {council.opened.by}:\n{quote(council.opened.question)}")
    if council.began_after:
        parts.append(f"It has been reopened, with:\n{quote(council.question)}")
    outcomes = [version for version in council.versions if version.goal is Goal.OUTCOME]
    if not after and outcomes and outcomes[-1] is not council.current:  # a plan has followed it
        parts.append(f"The outcome that the plan is for:\n{quote(outcomes[-1].text)}")
    if council.goal is Goal.PLAN:
        parts.append(f"The text of a plan is JSON, like {plan.SHAPE}")
    if council.opened.documents:
        names = ", ".join(map(quoted, council.opened.documents))
        parts.append(f"Read these with read_library: {names}")
    if member.asked_again and member.news_at <= member.through:
        parts.append("The council is waiting for you: propose, agree, or say why you cannot.")
    text, through = news(council, record, seat, after, with_text=True)
    return "\n\n".join([*parts, text]), through


def news(
    council: Council, record: Sequence[Event], seat: str, after: int, *, with_text: bool = False
) -> tuple[str, int]:
    """What has happened since an event, how things stand, and the last event that this brings."""
    parts: list[str] = []
    through, length = min(after, council.last), 0
    while through < council.last and length < _NEWS_LENGTH:
        through += 1
        if line := _line(record[through - 1], seat):
            parts.append(f"Event {through}: {line}")
            length += len(line)
    # A hash never comes before its text, even if the proposal is on a later page.
    current = council.current
    is_new = current is not None and current.event > after and current.author != seat
    parts.append(_standing(council, with_text or is_new))
    more = " There is more news: call council_read." * (through < council.last)
    return "\n\n".join(
        [*parts, f"You have now seen event {through}: pass seen={through}.{more}"]
    ), through


def refusal(council: Council, why: Refused) -> str:
    text = f"Refused: {why}."
    if isinstance(why, rules.Stale) and council.current and 0 <= why.version < council.version:
        difference = views.difference(council, why.version)
        text += f" The difference:\n{quote(difference)}"
    return text


def _standing(council: Council, with_text: bool) -> str:
    if not (current := council.current):
        lines = [f"There is no {council.goal} yet. A first one builds on version 0."]
    else:
        lines = [f"The current version is {current.number}, hash {current.digest[:DIGEST_LENGTH]}."]
        lines += [quote(current.text)] * with_text
        if not council.draft:
            lines.append(f"There is no {council.goal} yet. A first one builds on that version.")
    lines += (f"{seat}: {views.stance(council, seat)}" for seat in council.members)
    return "\n".join(lines)


def _line(event: Event, seat: str) -> str | None:
    match event:
        case e.Commented(by, text):
            return f"{by}, a person, wrote:\n{quote(text)}"
        case e.Found(author, text) if author != seat:
            return f"{author} found:\n{quote(text)}"
        case e.Challenged(author, text):
            return f"{author} raised this challenge:\n{quote(text)}"
        case e.Withdrew(author, number) if author != seat:
            return f"{author} withdrew challenge {number}."
        case e.Proposed(author, _, base) if author != seat:
            return f"{author} proposed version {base + 1}."
        case e.Reopened(question=question):
            return f"{views.announcement(event)}\n{quote(question)}"
        case e.Added() | e.Removed() | e.CommentsClosed():
            return views.announcement(event)
    return None
