"""A turn's states, and what follows each way in which an attempt at it can end.

queued → delivering → delivered → answered → posted        or: stopped · failed
"""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from attrs import frozen

from protocols.replies import into_posts
from protocols.transcript import Answer, Cause, Progress, Trouble

FAILURES_ALLOWED = 3
ACCOUNT_CAUSES = frozenset({Cause.LOGGED_OUT, Cause.LIMIT, Cause.UNAVAILABLE})
"""Trouble that is the account's, so that the turn is kept for another account or a later time."""


class State(StrEnum):
    QUEUED = "queued"
    DELIVERING = "delivering"
    """Committed before Enter: from here on, the model may have the prompt."""
    DELIVERED = "delivered"
    ANSWERED = "answered"
    POSTED = "posted"
    STOPPED = "stopped"
    FAILED = "failed"


ACTIVE = frozenset({State.DELIVERING, State.DELIVERED})
MAILBOX = ACTIVE | {State.QUEUED}

ENTERED_FROM: Mapping[State, frozenset[State]] = {
    State.QUEUED: frozenset({State.STOPPED, State.FAILED}),
    State.DELIVERING: MAILBOX,
    State.DELIVERED: frozenset({State.DELIVERING}),
    State.ANSWERED: ACTIVE,
    State.POSTED: ACTIVE | {State.ANSWERED},  # a council's turn may have nothing to post
    State.STOPPED: MAILBOX,
    State.FAILED: MAILBOX,
}
"""Every transition. The store makes no other, so a late write cannot undo a stop."""


class Approach(StrEnum):
    """What the model is told about earlier attempts."""

    FRESH = "fresh"
    POSSIBLY_BEGUN = "possibly begun"
    CONTINUE = "continue"


@frozen
class Reply:
    parts: Sequence[str]

    def __str__(self) -> str:
        return "answered"


@frozen
class GiveUp:
    """Tell the room why there is no answer, and move on."""

    reason: str
    too_long: bool = False
    """The provider would send the prompt again with every later one, so it needs a rebuild."""
    is_final: bool = False
    """To try the same message again would not help."""

    def __str__(self) -> str:
        return f"failed: {self.reason}"


@frozen
class TryAgain:
    approach: Approach
    account_trouble: Trouble | None = None
    """The account has to be replaced or waited for first."""

    def __str__(self) -> str:
        why = self.account_trouble.detail if self.account_trouble else "interrupted"
        return f"{why}; to be delivered again as `{self.approach}`"


Verdict = Reply | GiveUp | TryAgain


def judge(
    progress: Progress, approach: Approach, post_length: int, *, may_be_silent: bool = False
) -> Verdict:
    """Decide on an attempt that is over: its turn has ended, or its program has."""
    if progress.delivered:
        approach = Approach.CONTINUE
    elif approach is Approach.FRESH:
        approach = Approach.POSSIBLY_BEGUN
    match progress.outcome:
        case Answer(text) if text.strip() or may_be_silent:
            return Reply(into_posts(text, post_length))
        case Answer():
            return GiveUp("the model finished without saying anything")
        case Trouble(cause) as trouble if cause in ACCOUNT_CAUSES:
            return TryAgain(approach, trouble)
        case Trouble(Cause.TOO_LONG):
            return GiveUp("it was too long for the model, so I am starting afresh", too_long=True)
        case Trouble(Cause.OVERSIZED):
            return GiveUp("it is too long for my model, so please shorten it", is_final=True)
        case Trouble(Cause.INTERRUPTED):
            return GiveUp("I was interrupted at the terminal")
        case Trouble(detail=detail):
            return GiveUp(f"the model's API returned an error ({detail})")
    return TryAgain(approach)


def set_aside(failures: int, last_failure: str) -> GiveUp | None:
    if failures < FAILURES_ALLOWED:
        return None
    return GiveUp(f"it failed {failures} times, the last because {last_failure}")
