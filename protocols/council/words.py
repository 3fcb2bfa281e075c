"""What an operator writes in the chat to open a council, and to steer it from its thread."""

import re
from collections.abc import Container

from attrs import frozen

from protocols.council import events as e
from protocols.council.events import Goal

PLAN_QUESTION = "Turn the agreed outcome into a plan of work orders."
USAGE = (
    "Write `council @seat @seat QUESTION` after my name. In its thread, write `council` and then "
    "`pause`, `resume`, `cancel`, `close comments`, `add @seat`, `remove @seat`, `reopen FOLLOW-UP` "
    "or `plan`."
)

_NAME = r"@([\w.-]*\w)"
_COUNCIL = re.compile(rf"{_NAME}[,:]?\s++council\b[:,]?\s*+(.*)", re.IGNORECASE | re.DOTALL)
_SEAT = re.compile(rf"(?:and\s++)?{_NAME}(?:\s*+\(([^()\n]{{1,300}})\))?[,:]?\s*+")
_BARE = {
    "pause": e.Paused,
    "resume": e.Resumed,
    "cancel": e.Cancelled,
    "close comments": e.CommentsClosed,
}


@frozen
class Summons:
    """An opening, before it is given its limits."""

    question: str
    roles: dict[str, str]


@frozen
class Unclear:
    pass


def order_in(text: str, by: str, seats: Container[str]) -> Summons | e.Order | Unclear | None:
    """None for an ordinary message, even one that starts with the word `council`."""
    found = _COUNCIL.fullmatch(text.strip())
    if not found or found[1].lower() not in seats:
        return None
    rest = found[2]
    word = " ".join(rest.lower().split()).rstrip(".!")
    verb, _, argument = (re.split(r"(\s+)", rest, maxsplit=1) + ["", ""])[:3]
    named = _SEAT.fullmatch(argument)
    match verb.lower().rstrip(":"):
        case _ if word in _BARE:
            return _BARE[word](by)  # type: ignore[no-any-return]
        case _ if word == "plan":
            return e.Reopened(by, PLAN_QUESTION, Goal.PLAN)
        case "reopen":
            return e.Reopened(by, argument, Goal.OUTCOME)
        case "add" if named:
            return e.Added(by, named[1].lower(), named[2] or "")
        case "remove" if named:
            return e.Removed(by, named[1].lower())
        case "":
            return Unclear()
    return _summons(rest) if rest.startswith("@") else None


def _summons(text: str) -> Summons:
    roles, start = {}, 0
    while named := _SEAT.match(text, start):
        roles[named[1].lower()], start = named[2] or "", named.end()
    return Summons(text[start:], roles)
