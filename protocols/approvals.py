"""Asking people in the chat: what the post says, and what counts as an answer to it."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import StrEnum

from attrs import frozen

from protocols.chat import Author, AuthorKind
from protocols.control_words import LEADING_MENTIONS
from protocols.replies import fenced, into_posts
from protocols.requests import Decision, Permission, Question
from protocols.text import exact

MOST_POSTS = 8
_ROOM_FOR_THE_LAST_LINE = 1000
_LONGEST_REASON = 300


class Verdict(StrEnum):
    ONCE = "once"
    ALWAYS = "always"
    """For this conversation, and this very command, file or address."""
    DENY = "deny"
    ANSWER = "answer"
    EXPIRED = "expired"
    VOID = "void"
    """Its turn ended first, or its post was deleted."""


@frozen
class Ruling:
    verdict: Verdict
    by: str | None = None
    words: str = ""


@frozen
class Reply:
    verdict: Verdict
    code: str | None
    reason: str

    @property
    def is_hedged(self) -> bool:
        """Only a denial may give a reason: `yes, but not in production` is no approval."""
        return bool(self.reason) and self.verdict is not Verdict.DENY

    @property
    def word(self) -> str:
        return "allow" if self.verdict is Verdict.ONCE else self.verdict


OFFERED = {"white_check_mark": Verdict.ONCE, "repeat": Verdict.ALWAYS, "x": Verdict.DENY}
_THUMBS = {Verdict.ONCE: ("+1", "thumbsup"), Verdict.DENY: ("-1", "thumbsdown")}
_TONES = ("light", "medium_light", "medium", "medium_dark", "dark")
_REACTIONS = OFFERED | {
    name + tone: verdict
    for verdict, names in _THUMBS.items()
    for name in names
    for tone in ("", *(f"_{tone}_skin_tone" for tone in _TONES))
}
_WORDS = {
    Verdict.ALWAYS: "allow always|always allow|always",
    Verdict.ONCE: "allow once|allow|approve|yes",
    Verdict.DENY: "deny|no",
}
_REPLY = re.compile(
    rf"{LEADING_MENTIONS}[`*]*+(?:{'|'.join(f'(?P<{v}>{words})' for v, words in _WORDS.items())})"
    r"(?:\s++[`*]*+(?P<code>[a-z]\d[a-z]\d)\b)?[`*]*+(?P<rest>(?:[\s:,.!].*)?)",
    re.IGNORECASE | re.DOTALL,
)
_DOING = {
    "command": "run this command",
    "edit": "make this change",
    "web": "reach the web for this",
}


def code_from(chance: int) -> str:
    """Short enough to type, and like no word."""
    letters, digits, code = "abcdefghjkmnpqrstuvwxyz", "23456789", ""
    for symbols in (letters, digits) * 2:
        chance, index = divmod(chance, len(symbols))
        code += symbols[index]
    return code


def bodies(
    request: Permission | Question, post_length: int, redact: Callable[[str], str]
) -> list[str]:
    """The posts that show it, with room left in the last for one more line."""
    if isinstance(request, Question):
        text = request.text.strip() or "(I have a question, but did not put it.)"
    else:
        shown = fenced(exact(request.detail), "diff" * request.detail.startswith("--- "))
        text = f"May I {_DOING.get(request.kind, 'do this')}?\n{shown}"
    return [
        post.rstrip() for post in into_posts(redact(text), post_length - _ROOM_FOR_THE_LAST_LINE)
    ]


def how_to_answer(
    request: Permission | Question, code: str, whom: Sequence[str], minutes: float
) -> str:
    names = " ".join(f"@{name}" for name in whom[:8])
    if isinstance(request, Question):
        return (
            f"{names}, reply in this thread. After {minutes:g} minutes I go on without an answer."
        )
    return (
        f"{names}: :white_check_mark: or `allow {code}` allows it once, :repeat: or "
        f"`always {code}` for this conversation, and :x: or `deny {code}` denies it. "
        f"So does silence for {minutes:g} minutes."
    )


def outcome(ruling: Ruling) -> str:
    """What takes the place of `how_to_answer`."""
    return {
        Verdict.ONCE: f"**Allowed once** by {ruling.by}.",
        Verdict.ALWAYS: f"**Allowed for this conversation** by {ruling.by}.",
        Verdict.DENY: f"**Denied** by {ruling.by}.",
        Verdict.ANSWER: f"**Answered** by {ruling.by}.",
        Verdict.EXPIRED: "**Nobody answered in time.**",
        Verdict.VOID: "**No longer open:** I was stopped or interrupted.",
    }[ruling.verdict]


def decision(ruling: Ruling, request: Permission | Question) -> Decision:
    match ruling.verdict:
        case Verdict.ONCE | Verdict.ALWAYS | Verdict.ANSWER:
            return Decision(True, ruling.words)
        case Verdict.DENY:
            said = f" They said: {ruling.words[:_LONGEST_REASON]}" * bool(ruling.words)
            return Decision(False, f"{ruling.by} denied this. Do not try to get around that.{said}")
        case Verdict.VOID:
            return Decision(False, "The request was deleted from the chat, unanswered.")
    if isinstance(request, Question):
        return Decision(False, "Nobody answered in time. Go on as best you can, and say so.")
    return Decision(False, "Nobody approved this in time, so it is denied.")


def reply_in(text: str) -> Reply | None:
    """What begins as a decision, even if it goes on to hedge."""
    if not (found := _REPLY.fullmatch(text.strip())):
        return None
    verdict = next(verdict for verdict in _WORDS if found[verdict])
    code, reason = found["code"] and found["code"].lower(), found["rest"].strip(" \n\t:,.!")
    if reason and not code and found[verdict].lower() in ("no", "always"):
        return None  # as an ordinary sentence may begin
    return Reply(verdict, code, reason)


def ruling_in(reactions: Iterable[tuple[Author, str]], approvers: Collection[str]) -> Ruling | None:
    """Where approvers differ, the most cautious prevails."""
    found = {
        _REACTIONS[emoji]: author.name
        for author, emoji in reactions
        if emoji in _REACTIONS and author.kind is AuthorKind.HUMAN and author.name in approvers
    }
    order = (Verdict.DENY, Verdict.ONCE, Verdict.ALWAYS)
    return next((Ruling(verdict, found[verdict]) for verdict in order if verdict in found), None)
