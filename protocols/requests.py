"""What a seat can ask of people in the middle of a turn, and what it is told."""

from attrs import frozen


@frozen
class Permission:
    kind: str
    """One of "command", "edit", "web" and "other"."""
    subject: str
    """What allowing it for the conversation covers: the exact command, the path or the URL."""
    detail: str
    """All that will be done, for a person to read."""


@frozen
class Question:
    text: str
    """With its options, if it has any."""


@frozen
class Decision:
    allowed: bool
    """For a question, whether anybody answered."""
    words: str = ""
    """Why it was denied, or the answer. The model is told them."""
