"""Messages that cross between branches of the tree, and where to send them.

Each is only a hint that may be lost. The work itself is in PostgreSQL or the chat, and an actor
that starts looks there.
"""

import trio
from attrs import define, frozen

from helix_actors.store.outbox import Lane, Parcel
from protocols.chat import Post
from supervisors import Backoff, Policy, Request

DATABASE = "database"
WEB = "control/web"
CHAT = "chat"
"""Each server's connections are beneath it, under that server's name."""
RECONCILER = "chat/reconciler"
HERALD = "chat/herald"
OUTBOX = "chat/outbox"
ROOMS = "rooms"
COUNCILS = "councils"
ORDERS = "orders"
PREVIEWS = "previews"
MODELS = "models"
SEATS = "seats"
INDEXER = "library/indexer"
KEEPER = "library/keeper"
STEWARD = "steward"

PATIENT = Policy(intensity=None, backoff=Backoff(longest=5))
"""For children that fail when the world does. They must outlast any outage, and each other."""


@frozen
class Sweep:
    """To the reconciler: find this seat's rooms on this chat server, or else every room."""

    place: tuple[str, str] | None = None


@frozen
class Open:
    """To the rooms: this channel is one."""

    channel_id: str


@frozen
class OpenAtLeisure:
    """To the rooms: so are these, but nobody is known to wait there."""

    channel_ids: list[str]


@frozen
class CatchUp:
    """To the rooms: changes may have been missed wherever this seat is, or anywhere."""

    seat: str | None = None


@frozen
class Recheck:
    """To the rooms: nothing is known to be missed, but the server promises no event."""


class CaughtUp(Request[None]):
    """To a room: reply once all that it had missed is committed."""


@define(eq=False)
class Pause(Request[None]):
    """To a room: reply once all it has heard is committed, and capture nothing until `over`."""

    over: trio.Event
    then_catch_up: bool = False


@frozen
class RoomMoved:
    """To the seats: these conversations are in another room now, or are no more."""

    conversation_ids: frozenset[int]


@frozen
class Vacate:
    """To the seats: close each of this workspace's conversations, once its turn is over."""

    workspace_id: int


@frozen
class Mail:
    """To a seat: there may be new turns in this conversation, or in any."""

    conversation_id: int | None = None


@frozen
class Flush:
    """To the outbox: there may be new posts in this lane, or in any."""

    lane: Lane | None = None
    claimed: Parcel | None = None
    """The lane's first post, already marked as possibly sent."""


@frozen
class Summon:
    """To the councils: this one, or any, may need its actor."""

    council_id: int | None = None


@frozen
class Attend:
    """To the work orders: this one's record, or its seat's turn, has moved on."""

    order_id: int
    interrupt: bool = False


@frozen
class ClearAway:
    """To the work orders: one has been merged, so its worktrees can go."""


@frozen
class ThreadGrew:
    """To the councils: a person has written in this thread."""

    root: str


@frozen
class Review:
    """To a council or an order: its thread, record or a turn has moved on."""


@frozen
class Stir:
    """To the herald or the indexer: there is something new in the database."""


@frozen
class TurnStopped:
    """To a seat. With no turn named, it is the whole conversation that has been ended."""

    conversation_id: int
    turn_id: int | None = None


@frozen
class Pending:
    """To the keeper or the steward: this channel may have a `keep` or a chore waiting."""

    channel_id: str


@frozen
class Sighted:
    """To the outbox: the chat holds this post of a seat's."""

    post: Post


@frozen
class Reconfigured:
    """To the branches that have a child for each seat: the configuration has been replaced."""

    changed: frozenset[str]
    """The seats that it adds, removes or alters."""


@frozen
class Drain:
    """To the seats: let running turns end, and start no more."""
