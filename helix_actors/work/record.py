"""Writing in a work order's record, for its actor, its seats' tools and the operator alike."""

from typing import Any
from weakref import WeakValueDictionary

import trio

from helix_actors.actors.messages import (
    HERALD,
    ORDERS,
    OUTBOX,
    SEATS,
    Attend,
    Flush,
    Mail,
    Stir,
    TurnStopped,
)
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import work, worklog
from protocols.notices import Notice
from protocols.refusal import Refused
from protocols.replies import into_posts
from protocols.text import storable
from protocols.work import events as e
from protocols.work import views
from protocols.work.events import Event
from protocols.work.state import Order
from supervisors import Ref

_ROOM_FOR_A_FENCE = 100
_JOURNALED = (e.Finished, e.Failed, e.Skipped, e.Stopped, e.Resumed, e.Merged, e.Pushed, e.Undone)
_locks = WeakValueDictionary[int, trio.Lock]()


def acting_on(order_id: int) -> trio.Lock:
    """Held by an operator's act from its look at the record until its entry there."""
    return _locks.setdefault(order_id, trio.Lock())


async def enter(
    services: Services,
    root: Ref,
    order_id: int,
    event: Event,
    after: int | None = None,
    message: str = "",
) -> Order | None:
    """The order after the event, unless its latest event was no longer `after`."""
    place = await services.db.run(work.place, order_id)
    length = services.chats.of(place.origin).post_length

    def words(order: Order, entry: Event) -> str | None:
        return one_post(views.record_of(order, entry) or "", length)

    kind, fields = e.encode(event)
    event, message = e.decode(kind, clean(services, fields)), clean(services, message)
    try:
        entered = await services.db.run(worklog.enter, order_id, event, after, words, message)
    except Refused as refusal:
        raise HelixError(str(refusal)) from None
    if entered is None:
        return None
    if entered.conversation:
        hint = Mail if isinstance(event, e.Cued) else TurnStopped
        (root / SEATS / entered.seat).tell(hint(entered.conversation))
        (root / HERALD).tell(Stir())
    (root / OUTBOX).tell(Flush())
    (root / ORDERS).tell(Attend(order_id, interrupt=isinstance(event, e.Stopped)))
    if isinstance(event, _JOURNALED):
        detail = " ".join(map(str, e.encode(event)[1].values())) or entered.order.state
        services.journal.record(f"order.{kind.lower()}", f"order {order_id}", detail)
    return entered.order


async def say(services: Services, root: Ref, order_id: int, notice: Notice) -> None:
    """In its channel, once for each topic."""
    await services.db.run(worklog.say, order_id, notice)
    (root / OUTBOX).tell(Flush())


def one_post(text: str, length: int) -> str:
    first, *rest = into_posts(text, length - _ROOM_FOR_A_FENCE) or [""]
    return first + "\n\n(The rest is left out.)" * bool(rest)


def clean(services: Services, value: Any) -> Any:
    """Every text in it fit to store, and free of credentials."""
    match value:
        case str():
            return services.credentials.redact(storable(value))
        case dict():
            return {key: clean(services, each) for key, each in value.items()}
        case list() | tuple():
            return [clean(services, each) for each in value]
    return value
