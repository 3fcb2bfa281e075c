"""What happens in a chat, in no chat server's terms. Times are the server's, in milliseconds."""

from enum import StrEnum

from attrs import frozen


class AuthorKind(StrEnum):
    HUMAN = "human"
    HELIX = "helix"
    """One of this daemon's seats."""
    AGENT = "agent"
    """Any other bot."""
    SYSTEM = "system"
    """The server itself, or a webhook."""


class RoomKind(StrEnum):
    CHANNEL = "channel"
    DIRECT = "direct"
    GROUP = "group"


@frozen
class Channel:
    id: str
    kind: RoomKind
    name: str


@frozen
class Author:
    id: str
    name: str
    """For a seat, the seat's name."""
    kind: AuthorKind


@frozen
class Attachment:
    id: str
    name: str


@frozen(kw_only=True)
class Post:
    id: str
    channel_id: str
    author: Author
    text: str
    created_at: int
    thread: str | None = None
    """The id of the thread's first post, unless this is it."""
    edited_at: int = 0
    deleted: bool = False
    files: tuple[Attachment, ...] = ()
    key: str | None = None
    """For a seat's post, the outbox key under which it was sent."""
    joined: str | None = None
    """For the server's note that a seat has joined the channel, that seat."""

    @property
    def root(self) -> str:
        """The thread that a reply beneath this post belongs to."""
        return self.thread or self.id
