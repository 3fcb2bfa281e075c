"""What it takes to undo a work order, or one of its steps."""

from collections.abc import Sequence

from attrs import frozen

from protocols.refusal import Refused
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event
from protocols.work.state import Order, State


@frozen(kw_only=True)
class Reversal:
    steps: Sequence[str]
    """The commits to reverse, the oldest first."""
    message: str
    onto: str | None
    """With none, the main branch."""
    tip: str | None = None
    """For a whole order: where its work ended, with any undoing before its merge."""


def reversal(order: Order, step: int | None) -> Reversal:
    is_merged = order.state is State.MERGED
    rules.admit(order, e.Undone("", step, "", on_main=is_merged))
    if not (commits := [each.commit for each in order.done if each.commit != each.parent]):
        raise Refused(f"order {order.id} has changed nothing, so there is nothing to undo")
    onto = None if is_merged else order.tip
    if step is None:
        message = f"Undo work order {order.id}"
        return Reversal(steps=commits, message=message, onto=onto, tip=order.tip)
    if not 1 <= step <= len(order.done):
        raise Refused(f"order {order.id} has not done a step {step}; its last is {len(order.done)}")
    if (done := order.done[step - 1]).commit == done.parent:
        raise Refused(f"step {step} changed nothing, so there is nothing to undo")
    message = f"Undo step {step} of work order {order.id}"
    return Reversal(steps=[done.commit], message=message, onto=onto)


def already(record: Sequence[Event], step: int | None) -> e.Undone | None:
    """An order that is revised after being undone has something to undo again."""
    if step and not any(isinstance(each, e.Committed) and each.step == step for each in record):
        return None
    for event in reversed(record):
        if isinstance(event, e.Undone) and event.step in (None, step):
            return event
        if isinstance(event, e.Committed) and step in (None, event.step):
            break
    return None
