"""What an operator writes in the chat to open a council, and to steer it from its thread."""

import re
from collections.abc import Callable, Container

from attrs import frozen

from protocols.approvals import reply_in
from protocols.chat import Post
from protocols.chores import chore_in
from protocols.control_words import control_word_in
from protocols.council import events as e
from protocols.council.events import Goal

PLAN_QUESTION = "Turn the agreed outcome into a plan of work orders."

_NAME = r"@((?>[\w.-]*\w))"
_ROLE = r"[ \t]*+\(((?:[^()\n]|\([^()\n]*+\))++)\)"
_COUNCIL = re.compile(rf"{_NAME}[,:]?\s++council\b[:,]?\s*+(.*)", re.IGNORECASE | re.DOTALL)
# A possessive, as in `@codex's idea`, belongs to the question.
_SEAT = re.compile(rf"(?:(?:and|&)\s++)?{_NAME}(?!['\u2019]s)(?:{_ROLE})?[,:;.!]?\s*+")
_VERB = re.compile(r"(pause|resume|cancel|close|add|remove|reopen|plan)\b[:,]?\s*+", re.IGNORECASE)
_FOR_A_TERMINAL = re.compile(r"(?:open|list|show|status)\b|--")
_BARE: dict[str, Callable[[str], e.Directive]] = {
    "pause": e.Paused,
    "resume": e.Resumed,
    "cancel": e.Cancelled,
    "close comments": e.CommentsClosed,
    "close-comments": e.CommentsClosed,
    "plan": lambda by: e.Reopened(by, PLAN_QUESTION, Goal.PLAN),
}


@frozen
class Summons:
    """An opening, before it is given its limits."""

    question: str
    roles: dict[str, str]


@frozen
class Unclear:
    """It begins like a directive, so it is not to pass for an ordinary message."""


def meaning(
    post: Post, seats: Container[str]
) -> Summons | e.Directive | Unclear | e.Commented | None:
    """What a person's post in its thread is to a council. An edit gives no directive."""
    if directive := directive_in(post.text, post.author.name, seats):
        return None if post.edited_at else directive
    if control_word_in(post.text) or chore_in(post.text):
        return None
    if (reply := reply_in(post.text)) and reply.code:
        return None
    files = "".join(f"\n(Attached, and not yet in the library: {file.name})" for file in post.files)
    return e.Commented(post.author.name, post.text + files)


def directive_in(
    text: str, by: str, seats: Container[str]
) -> Summons | e.Directive | Unclear | None:
    """None for an ordinary message, even one that starts with the word `council`."""
    found = _COUNCIL.fullmatch(text.strip())
    if not found or found[1].lower() not in seats:
        return None
    rest = found[2]
    if rest.startswith("@"):
        return _summons(rest)
    words = " ".join(rest.lower().split()).rstrip(".!")
    if words in _BARE:
        return _BARE[words](by)
    if verb := _VERB.match(rest):
        return _steering(verb[1].lower(), rest[verb.end() :], by)
    return Unclear() if words in ("", "?", "help", "stop") or _FOR_A_TERMINAL.match(words) else None


def _steering(verb: str, argument: str, by: str) -> e.Directive | Unclear:
    named = _SEAT.fullmatch(argument)
    match verb:
        case "reopen":
            return e.Reopened(by, argument, Goal.OUTCOME)
        case "add" if named:
            return e.Added(by, named[1].lower(), named[2] or "")
        case "remove" if named:
            return e.Removed(by, named[1].lower())
    return Unclear()


def _summons(text: str) -> Summons:
    """The question begins where the names end, or at one that comes a second time."""
    roles: dict[str, str] = {}
    start = 0
    while (named := _SEAT.match(text, start)) and named[1].lower() not in roles:
        roles[named[1].lower()], start = named[2] or "", named.end()
    return Summons(text[start:], roles)
