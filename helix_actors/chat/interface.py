"""What Helix needs from a chat server. A new one is a folder that implements `Chat`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NoReturn, Protocol

from attrs import frozen

from helix_actors.chat.spool import Spool
from helix_actors.errors import HelixError, Outage
from protocols.chat import Attachment, Author, Channel, Post


class ChatUnavailable(Outage):
    """No clear answer came. What was asked may or may not have been done."""


class TokenRejected(ChatUnavailable):
    pass


class ChatRefused(HelixError):
    """The server said no, and would again."""


@frozen
class Connected:
    """From here on, every change is reported, in order."""


@frozen
class Gap:
    """Changes before now may have been missed."""


@frozen
class ChannelChanged:
    """Its name, or which seats are in it."""

    channel_id: str


@frozen
class Reacted:
    """A hint that its reactions have changed."""

    post_id: str


ChatEvent = Connected | Gap | ChannelChanged | Reacted | Post


@frozen
class Presence:
    channel: Channel
    members: frozenset[str]
    """The seats that are in it."""
    reader: str
    """One of them, whose token is known to work."""


@frozen
class History:
    posts: Spool
    """Each in its present version."""
    whole: bool
    """These are all of the channel's posts, so any other has been deleted."""
    through_ms: int
    """The server's time, up to which nothing is missing."""


class Chat(Protocol):
    name: str
    post_length: int
    """The most code points that a post can hold."""
    file_bytes: int
    """The size of the largest file that it takes."""

    def link(self, channel_id: str, post_id: str, thread: str | None) -> str:
        """The address at which a person can open a post."""

    async def check(self, seat: str) -> None:
        """Raise unless the server can be reached as this seat."""

    async def listen(self, seat: str, report: Callable[[ChatEvent], None]) -> NoReturn:
        """Report what the seat can see, until the connection fails. A later call picks up."""

    async def channels(self, seat: str) -> Mapping[str, int]:
        """The ids of the seat's channels and direct messages, and when each was last written in."""

    async def open_channels(self, seat: str, channel_id: str) -> Collection[str]:
        """The seat's public channels that everybody in this one may read, as of now."""

    async def presence(self, channel_id: str, seats: Collection[str]) -> Presence | None:
        """Which of the seats are in a channel, or None if none is."""

    async def has_member(self, seat: str, channel_id: str, user_id: str) -> bool:
        """Whether that person is in the channel now, and can still log in."""

    async def history(self, seat: str, channel_id: str, after_ms: int) -> History:
        """At least every post made, edited or deleted since a time that the server once gave."""

    async def people(self, seat: str, names: Collection[str]) -> set[str]:
        """Those of the names that belong to somebody."""

    async def send(
        self,
        seat: str,
        channel_id: str,
        thread: str | None,
        text: str,
        key: str,
        files: Sequence[str] = (),
    ) -> str:
        """Post, and return the post's id. Read back, the post carries the key."""

    async def find(self, seat: str, channel_id: str, key: str, after_ms: int) -> str | None:
        """The post that the seat sent under this key since that time. A deleted one counts."""

    async def delete(self, seat: str, post_id: str) -> None: ...

    async def edit(self, seat: str, post_id: str, text: str) -> None: ...

    async def react(self, seat: str, post_id: str, emoji: str, *, present: bool = True) -> None: ...

    async def reactions(self, seat: str, post_id: str) -> list[tuple[Author, str]]: ...

    async def show_typing(self, seat: str, channel_id: str, thread: str | None) -> None:
        """For the next few seconds."""

    async def direct_channel(self, seat: str, user_id: str) -> str: ...

    async def branch_off(
        self,
        seat: str,
        origin: str,
        name: str,
        purpose: str,
        seats: Collection[str],
        invited: Collection[str],
    ) -> str:
        """Make a channel beside `origin` and as private, and return its id.

        In it are the seats, the invited who may read `origin`, and all of a private origin's
        people. A repeat completes the live channel that the seat made for this purpose. If any
        other has the name, the new one's is numbered.
        """

    async def upload(self, seat: str, channel_id: str, name: str, file: BinaryIO) -> str:
        """The whole file, from its start. Return the id by which `send` attaches the file."""

    async def download(self, seat: str, file: Attachment, to: Path) -> None: ...
