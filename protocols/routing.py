"""Who answers a post."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum

from attrs import frozen

from protocols.chat import AuthorKind, Post, RoomKind

HELIX = "helix"


class Unaddressed(StrEnum):
    """Who gets a message that mentions nobody."""

    HELIX = "helix"
    THREAD = "thread"
    NOBODY = "nobody"


class Why(StrEnum):
    MENTIONED = "mentioned"
    DIRECT = "direct message"
    UNADDRESSED = "unaddressed"
    FOLLOW_UP = "last to answer in the thread"


@frozen(kw_only=True)
class Audience:
    """The seats that a room can reach, and its rules."""

    kind: RoomKind
    seats: Collection[str]
    members: Collection[str]
    """The seats that are in the room."""
    unaddressed: Unaddressed = Unaddressed.NOBODY
    default_seat: str = HELIX
    """Stands in for `helix` in a project."""


@frozen
class Route:
    asks: Mapping[str, Why]
    absent: Sequence[str] = ()
    """Seats that were mentioned, but are not in the room."""

    def __str__(self) -> str:
        parts = [f"{seat}: {why}" for seat, why in self.asks.items()]
        parts += [f"{seat}: not a member" for seat in self.absent]
        return "; ".join(parts) or "nobody: it addresses no seat"


NOWHERE = Route({})


def route(
    post: Post, mentioned: Sequence[str], audience: Audience, last_answered: str | None = None
) -> Route:
    """`mentioned` holds seats and people alike; `last_answered` is a seat in the post's thread."""
    if post.author.kind is not AuthorKind.HUMAN or post.deleted:
        return NOWHERE
    named = [name for name in mentioned if name in audience.seats]
    absent = [seat for seat in named if seat not in audience.members]
    if audience.kind is RoomKind.DIRECT:
        return Route(dict.fromkeys(audience.members, Why.DIRECT), absent)
    if mentioned:
        return Route({seat: Why.MENTIONED for seat in named if seat not in absent}, absent)
    match audience.kind, audience.unaddressed:
        case RoomKind.CHANNEL, Unaddressed.HELIX if audience.default_seat in audience.members:
            return Route({audience.default_seat: Why.UNADDRESSED})
        case RoomKind.CHANNEL, Unaddressed.THREAD if (
            last_answered and last_answered in audience.members
        ):
            return Route({last_answered: Why.FOLLOW_UP})
    return NOWHERE


def added_by_edit(before: Route, after: Route) -> Route:
    """An edit asks only those whom it newly mentions."""
    asks = {
        s: why for s, why in after.asks.items() if why is Why.MENTIONED and s not in before.asks
    }
    return Route(asks, [seat for seat in after.absent if seat not in before.absent])


def end_of_history(
    kind: RoomKind,
    posts: Sequence[Post],
    members: Collection[str],
    so_far: int | None,
    mapped_at: int | None,
) -> int:
    """The time up to which a room's posts are imported but not answered, whoever they mention.

    `posts` are those just read from the server, oldest first. If every member joined within them,
    no seat was there before that.
    """
    joined = {post.joined: post.created_at for post in posts if post.joined in members}
    invited_at = min(joined.values(), default=0) if len(joined) == len(members) else 0
    if so_far is not None:
        return max(so_far, invited_at)
    if kind is not RoomKind.CHANNEL:
        return 0
    return mapped_at or invited_at or (posts[-1].created_at if posts else 0)


def speaker_among(seats: Sequence[str]) -> str:
    """The one of a room's seats that speaks for Helix there, as for a council or an order."""
    return HELIX if HELIX in seats else min(seats, default=HELIX)
