"""How a message's fate shows in the chat: a reaction on it, and one post for a long turn."""

from protocols.replies import inline_code
from protocols.turn import State

PROGRESS = "progress"
"""The topic of that post. It is no part of the room's history."""
COUNCIL = "council"
"""How the topics of a council's own posts begin."""

REACTIONS = {
    State.QUEUED: "hourglass_flowing_sand",
    State.DELIVERING: "hourglass_flowing_sand",
    State.DELIVERED: "eyes",
    State.ANSWERED: "eyes",
    State.POSTED: "white_check_mark",
    State.STOPPED: "no_entry_sign",
    State.FAILED: "x",
}
ENDINGS = {State.POSTED: "Done.", State.STOPPED: "Stopped.", State.FAILED: "Failed."}
_THINKING_PATIENCE = 3
"""A turn with nothing to show but its age waits this many times as long for a post."""


def is_progress(key: str | None) -> bool:
    """Whether it is a post that is edited in place, a council's status among them."""
    return key is not None and (f":{PROGRESS}-" in key or f":{COUNCIL}-status:" in key)


def queued(ahead: int, working_for: str) -> str:
    count = "1 message" if ahead == 1 else f"{ahead} messages"
    return f"Queued behind {count}. I am working on one from {working_for}."


def working(seconds: float, steps: int, doing: str, waiting: bool) -> str:
    """The text changes only with a new step or minute, since each change is an edit."""
    age = f" for {seconds // 60:.0f} min" * (seconds >= 60)
    if waiting:
        return f"Waiting for an answer in this thread, at step {max(steps, 1)}."
    return f"Working{age}. Step {steps}: {inline_code(doing)}" if steps else f"Thinking{age}…"


def is_worth_a_post(seconds: float, patience: float, steps: int) -> bool:
    return seconds >= patience * (1 if steps else _THINKING_PATIENCE)
