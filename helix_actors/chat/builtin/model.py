"""What the built-in chat is made of, and its limits."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from attrs import frozen

from helix_actors.chat.interface import ChatRefused
from protocols.chat import RoomKind

GENERAL = "general"
POST_LENGTH = 16_383
FILE_BYTES = 100 * 1024 * 1024
FILES_IN_A_POST = 10

_PREFIX = "h_"


def new_id() -> str:
    return _PREFIX + secrets.token_hex(10)


def id_for(*facts: object) -> str:
    """The same facts give the same id, so what was made for them can be found again."""
    return _PREFIX + hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:20]


def is_built_in(chat_id: str) -> bool:
    """No id of Mattermost's has an underscore."""
    return chat_id.startswith(_PREFIX)


class NotFound(ChatRefused):
    """Said alike of what does not exist and what the asker may not see."""


class Forbidden(ChatRefused):
    pass


class TooLarge(ChatRefused):
    pass


class Kind(StrEnum):
    PERSON = "person"
    SEAT = "seat"
    SYSTEM = "system"


@frozen
class User:
    name: str
    kind: Kind


@frozen
class Channel:
    id: str
    kind: RoomKind
    name: str
    private: bool
    archived: bool
    members: Sequence[str]
    clock: int
    last_post_at: int

    def admits(self, user: User) -> bool:
        """A public channel is open to every person. A seat is only where it has been put."""
        return user.name in self.members or (user.kind is Kind.PERSON and not self.private)


@frozen(kw_only=True)
class Message:
    id: str
    channel: str
    thread: str | None
    author: User
    text: str
    files: Sequence[Mapping[str, Any]]
    key: str | None
    joined: str | None
    created_at: int
    changed_at: int
    edited_at: int
    deleted: bool
    reactions: Sequence[Mapping[str, str]]
    replies: int
    last_reply_at: int | None


@frozen(kw_only=True)
class Draft:
    text: str
    thread: str | None = None
    files: Sequence[str] = ()
    key: str | None = None
    joined: str | None = None


@frozen
class Change:
    """What one commit did to a channel."""

    channel: Channel
    posts: Sequence[Message] = ()
    """New, edited or deleted."""
    touched: Sequence[Message] = ()
    """Only their replies or reactions are new."""
    members_before: Sequence[str] | None = None
    """Set if the channel itself has changed."""


@frozen
class Typing:
    channel: Channel
    thread: str | None
    user: str


@frozen
class PeopleChanged:
    """Who there is, who is logged in, or who is an operator."""


@frozen
class TreeChanged:
    """The nodes, or which channels each has."""


@frozen
class Uncertain:
    """A commit may or may not have happened."""


News = Change | Typing | PeopleChanged | TreeChanged | Uncertain
