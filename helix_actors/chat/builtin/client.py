"""The `Chat` interface, on the built-in server."""

from collections.abc import AsyncIterator, Callable, Collection, Sequence
from io import DEFAULT_BUFFER_SIZE
from pathlib import Path
from typing import BinaryIO, NoReturn

import trio

from helix_actors.chat.builtin import channels, files, membership, people, posts, reading
from helix_actors.chat.builtin.model import (
    FILE_BYTES,
    POST_LENGTH,
    Change,
    Channel,
    Draft,
    Kind,
    Message,
    News,
    Typing,
    Uncertain,
    User,
)
from helix_actors.chat.builtin.server import Server
from helix_actors.chat.interface import (
    ChannelChanged,
    ChatEvent,
    Connected,
    Gap,
    History,
    Presence,
    Reacted,
)
from helix_actors.chat.spool import Spool
from protocols import chat
from protocols.chat import Attachment, Author, AuthorKind, Post, RoomKind

_AUTHORS = {
    Kind.PERSON: AuthorKind.HUMAN,
    Kind.SEAT: AuthorKind.HELIX,
    Kind.SYSTEM: AuthorKind.SYSTEM,
}


class BuiltIn:
    name = "built-in"
    post_length = POST_LENGTH
    file_bytes = FILE_BYTES

    def __init__(self, server: Server) -> None:
        self._server, self._db = server, server.db
        self.public_url: str | None = None
        self._url = ""

    def is_served_at(self, url: str) -> None:
        self._url = url

    def link(self, channel_id: str, post_id: str, thread: str | None) -> str:
        return f"{self.public_url or self._url}/#/channel/{channel_id}/{thread or post_id}"

    async def check(self, seat: str) -> None:
        await self._db.run(people.among, [seat])

    async def listen(self, seat: str, report: Callable[[ChatEvent], None]) -> NoReturn:
        def hear(news: News) -> None:
            match news:
                case Uncertain():
                    report(Gap())
                case Change(channel, changed, touched, before):
                    if before is not None and seat in (*before, *channel.members):
                        report(ChannelChanged(channel.id))
                    for message in changed if seat in channel.members else ():
                        report(_decode(message))
                    for message in touched:
                        if message.author.name == seat and message.reactions:
                            report(Reacted(message.id))

        with self._server.listening(hear):
            report(Gap())
            report(Connected())
            await trio.sleep_forever()

    async def channels(self, seat: str) -> dict[str, int]:
        seen = await self._db.run(channels.seen_by, _as(seat))
        return {channel.id: channel.last_post_at for channel, _ in seen}

    async def open_channels(self, seat: str, channel_id: str) -> Collection[str]:
        return await self._db.run(channels.public_with, seat)  # there are no guests and no teams

    async def presence(self, channel_id: str, seats: Collection[str]) -> Presence | None:
        channel = await self._db.run(channels.get, channel_id)
        if channel is None or not (members := frozenset(channel.members).intersection(seats)):
            return None
        return Presence(describe(channel, seats), members, reader=min(members))

    async def has_member(self, seat: str, channel_id: str, user_id: str) -> bool:
        channel = await self._db.run(channels.get, channel_id)
        return bool(channel and user_id in channel.members and await self.people(seat, [user_id]))

    async def history(self, seat: str, channel_id: str, after_ms: int) -> History:
        found = Spool()

        def take(page: list[Message]) -> None:
            found.add_older([_decode(message) for message in page])

        through = await self._db.run(reading.changed_since, _as(seat), channel_id, after_ms, take)
        return History(found, not after_ms, through)

    async def people(self, seat: str, names: Collection[str]) -> set[str]:
        return await self._db.run(people.among, names)

    async def send(
        self,
        seat: str,
        channel_id: str,
        thread: str | None,
        text: str,
        key: str,
        files: Sequence[str] = (),
    ) -> str:
        draft = Draft(text=text, thread=thread, key=key, files=files)
        return (await self._server.post(_as(seat), channel_id, draft)).id

    async def find(self, seat: str, channel_id: str, key: str, after_ms: int) -> str | None:
        found = await self._db.run(reading.by_key, _as(seat), channel_id, key)
        return found.id if found else None

    async def delete(self, seat: str, post_id: str) -> None:
        await self._server.change(posts.delete, _as(seat), post_id)

    async def edit(self, seat: str, post_id: str, text: str) -> None:
        await self._server.change(posts.edit, _as(seat), post_id, self._server.clean(text))

    async def react(self, seat: str, post_id: str, emoji: str, *, present: bool = True) -> None:
        await self._server.change(posts.react, _as(seat), post_id, emoji, present)

    async def reactions(self, seat: str, post_id: str) -> list[tuple[Author, str]]:
        post = await self._db.run(reading.visible, _as(seat), post_id)
        users = {user.name: user for user in await self._db.run(people.everyone)}
        return [
            (_author(users[r["user"]]), r["emoji"]) for r in post.reactions if r["user"] in users
        ]

    async def show_typing(self, seat: str, channel_id: str, thread: str | None) -> None:
        channel = await self._db.run(channels.readable, _as(seat), channel_id)
        self._server.announce(Typing(channel, thread, seat))

    async def direct_channel(self, seat: str, user_id: str) -> str:
        return (await self._server.change(membership.open_direct, _as(seat), [user_id])).channel.id

    async def branch_off(
        self,
        seat: str,
        origin: str,
        name: str,
        purpose: str,
        seats: Collection[str],
        invited: Collection[str],
    ) -> str:
        made = await self._server.change(
            membership.branch_off, _as(seat), origin, name, purpose, seats, invited
        )
        return made.channel.id

    async def upload(self, seat: str, channel_id: str, name: str, file: BinaryIO) -> str:
        async def pieces() -> AsyncIterator[bytes]:
            file.seek(0)
            while piece := file.read(DEFAULT_BUFFER_SIZE):
                yield piece

        return str((await files.upload(self._db, _as(seat), channel_id, name, pieces()))["id"])

    async def download(self, seat: str, file: Attachment, to: Path) -> None:
        size = await self._db.run(files.size_of, _as(seat), file.id)
        async with await trio.open_file(to, "wb") as copy:
            async for part in files.parts(self._db, file.id, size):
                await copy.write(part)


def describe(channel: Channel, seats: Collection[str]) -> chat.Channel:
    """A direct message is called after the person in it."""
    others = [name for name in channel.members if name not in seats]
    name = f"@{others[0]}" if channel.kind is RoomKind.DIRECT and others else channel.name
    return chat.Channel(channel.id, channel.kind, name)


def _as(seat: str) -> User:
    return User(seat, Kind.SEAT)


def _author(user: User) -> Author:
    return Author(user.name, user.name, _AUTHORS[user.kind])


def _decode(message: Message) -> Post:
    author = message.author
    return Post(
        id=message.id,
        channel_id=message.channel,
        author=_author(author),
        text=message.text,
        created_at=message.created_at,
        thread=message.thread,
        edited_at=message.edited_at,
        deleted=message.deleted,
        files=tuple(Attachment(file["id"], file["name"]) for file in message.files),
        key=message.key if author.kind is Kind.SEAT else None,
        joined=message.joined,
    )
