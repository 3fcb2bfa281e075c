"""What it takes to undo a work order, or one of its steps."""

from collections.abc import Sequence

from attrs import frozen

from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event
from protocols.work.state import Order, State


@frozen(kw_only=True)
class Reversal:
    commit: str
    message: str
    onto: str | None
    """With none, the main branch."""
    bases: Sequence[str] = ()
    """For a whole order, what it was built on. A step was built on its parents."""
    steps: Sequence[str] = ()
    """For a whole order, its commits, of which some may have been undone already."""


def reversal(order: Order, step: int | None) -> Reversal:
    is_merged = order.state is State.MERGED
    rules.admit(order, e.Undone("", step, "", on_main=is_merged))
    if not order.done:
        raise rules.Refused(f"order {order.id} has done no step yet, so there is nothing to undo")
    onto = None if is_merged else order.tip
    if step is None:
        return Reversal(
            commit=order.tip,
            message=f"Undo work order {order.id}",
            onto=onto,
            bases=(order.done[0].parent, order.base),
            steps=[each.commit for each in order.done if each.commit != each.parent],
        )
    if not 1 <= step <= len(order.done):
        raise rules.Refused(
            f"order {order.id} has not done a step {step}; its last is {len(order.done)}"
        )
    if (done := order.done[step - 1]).commit == done.parent:
        raise rules.Refused(f"step {step} changed nothing, so there is nothing to undo")
    message = f"Undo step {step} of work order {order.id}"
    return Reversal(commit=done.commit, message=message, onto=onto)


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
