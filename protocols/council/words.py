"""What an operator writes in the chat to open a council, and to steer it from its thread."""

import re
from collections.abc import Callable, Container

from attrs import frozen

from protocols.approvals import reply_in
from protocols.chat import Post
from protocols.commands import command_in
from protocols.council import events as e
from protocols.council.events import Goal

PLAN_QUESTION = "Turn the agreed outcome into a plan of work orders."

_NAME = r"@([\w.-]*\w)"
_COUNCIL = re.compile(rf"{_NAME}[,:]?\s++council\b[:,]?\s*+(.*)", re.IGNORECASE | re.DOTALL)
_SEAT = re.compile(rf"(?:and\s++)?{_NAME}(?:\s*+\(([^()\n]{{1,300}})\))?[,:]?\s*+")
_BARE: dict[str, Callable[[str], e.Order]] = {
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


def meaning(post: Post, seats: Container[str]) -> Summons | e.Order | Unclear | e.Commented | None:
    """What a person's post in its thread is to a council. An edit gives no order."""
    if order := order_in(post.text, post.author.name, seats):
        return None if post.edited_at else order
    if command_in(post.text) or ((reply := reply_in(post.text)) and reply.code):
        return None
    files = "".join(f"\n(Attached, and not yet in the library: {file.name})" for file in post.files)
    return e.Commented(post.author.name, post.text + files)


def order_in(text: str, by: str, seats: Container[str]) -> Summons | e.Order | Unclear | None:
    """None for an ordinary message, even one that starts with the word `council`."""
    found = _COUNCIL.fullmatch(text.strip())
    if not found or found[1].lower() not in seats:
        return None
    rest = found[2]
    word = " ".join(rest.lower().split()).rstrip(".!")
    verb, _, argument = re.sub(r"\s+", " ", rest, count=1).partition(" ")
    named = _SEAT.fullmatch(argument)
    match verb.lower().rstrip(":"):
        case _ if word in _BARE:
            return _BARE[word](by)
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
