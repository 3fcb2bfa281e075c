"""The parts of Mattermost's JSON that Helix reads."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from protocols import chat
from protocols.chat import Attachment, Author, AuthorKind, RoomKind

KEY_PROP = "helix_key"

_ROOM_KINDS = {"D": RoomKind.DIRECT, "G": RoomKind.GROUP}
_JOINS = {"system_join_channel", "system_join_team", "system_add_to_channel", "system_add_to_team"}


class User(BaseModel):
    id: str
    username: str
    is_bot: bool = False
    delete_at: int = 0
    roles: str = ""

    def decode(self) -> Author:
        return Author(self.id, self.username, AuthorKind.AGENT if self.is_bot else AuthorKind.HUMAN)


class Channel(BaseModel):
    id: str
    type: str
    name: str
    last_post_at: int = 0

    def decode(self) -> chat.Channel:
        return chat.Channel(self.id, _ROOM_KINDS.get(self.type, RoomKind.CHANNEL), self.name)


class File(BaseModel):
    id: str
    name: str


class Metadata(BaseModel):
    files: list[File] | None = None


class Post(BaseModel):
    id: str
    channel_id: str
    user_id: str
    create_at: int
    edit_at: int = 0
    delete_at: int = 0
    root_id: str = ""
    original_id: str = ""
    """Set on the copy that the server keeps of a post's text before an edit."""
    type: str = ""
    message: str = ""
    props: dict[str, Any] | None = None
    file_ids: list[str] | None = None
    metadata: Metadata | None = None

    def decode(self, user: User, seats: Mapping[str, str]) -> chat.Post:
        """`seats` gives each seat's name by its user id."""
        props, author = self.props or {}, self._author(user, seats)
        names = {file.id: file.name for file in (self.metadata and self.metadata.files) or ()}
        key = props.get(KEY_PROP)
        joiner = str(props.get("addedUserId", self.user_id)) if self.type in _JOINS else ""
        return chat.Post(
            id=self.id,
            channel_id=self.channel_id,
            author=author,
            text="" if self.delete_at else "\n".join(filter(None, [self.message, *_cards(props)])),
            created_at=self.create_at,
            thread=self.root_id or None,
            edited_at=self.edit_at,
            deleted=self.delete_at > 0,
            files=tuple(Attachment(file, names.get(file, file)) for file in self.file_ids or ()),
            key=key if author.kind is AuthorKind.HELIX and isinstance(key, str) else None,
            joined=seats.get(joiner),
        )

    def _author(self, user: User, seats: Mapping[str, str]) -> Author:
        # Anyone can set props, so they may lower trust but never raise it.
        marks = {name for name, value in (self.props or {}).items() if value in ("true", True)}
        if self.type.startswith("system_") or "from_webhook" in marks:
            kind = AuthorKind.SYSTEM
        elif user.id in seats:
            kind = AuthorKind.HELIX
        elif user.is_bot or marks & {"from_bot", "from_plugin"}:
            kind = AuthorKind.AGENT
        else:
            kind = AuthorKind.HUMAN
        return Author(user.id, seats.get(user.id, user.username), kind)


class Page(BaseModel):
    order: list[str]
    posts: dict[str, Post]

    @property
    def listed(self) -> list[Post]:
        """Without the posts that the server adds as thread context."""
        return [self.posts[post_id] for post_id in self.order]


class Broadcast(BaseModel):
    channel_id: str = ""


class Frame(BaseModel):
    """An event, or the reply to an action."""

    event: str | None = None
    data: dict[str, Any] | None = None
    broadcast: Broadcast | None = None
    seq: int = 0
    status: str | None = None


def _cards(props: Mapping[str, Any]) -> Iterator[str]:
    """The words of message attachments, which is where most webhooks put theirs."""
    cards = props.get("attachments")
    for card in cards if isinstance(cards, list) else ():
        if isinstance(card, dict):
            words = (card.get(name) for name in ("pretext", "title", "text"))
            yield from (text for text in words if isinstance(text, str))
