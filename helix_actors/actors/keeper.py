"""Carries out each `keep`: a room's in order, and no room waiting for another."""

from functools import partial
from pathlib import Path

import trio
from attrs import frozen

from helix_actors.actors.messages import OUTBOX, Flush, Keeps
from helix_actors.chat.interface import ChatUnavailable
from helix_actors.chat.transfer import persevere
from helix_actors.errors import HelixError, Outage
from helix_actors.library.accession import LARGEST, scratch_file, take_in
from helix_actors.services import Services
from helix_actors.store import keeps
from helix_actors.store.documents import Entry
from protocols import library
from protocols.chat import Attachment, Post
from supervisors import Actor

_RETRY_SECONDS = 2


@frozen
class _Done:
    channel_id: str


class Keeper(Actor):
    def __init__(self, services: Services) -> None:
        self._services, self._db = services, services.db
        self._busy: dict[str, bool] = {}
        """Whether more may have come since the channel's task began."""

    def start(self) -> None:
        self.ready()
        self.spawn(self._find_channels)

    def receive(self, message: object) -> None:
        match message:
            case Keeps(channel_id):
                if channel_id not in self._busy:
                    self.spawn(self._work_through, channel_id)
                self._busy[channel_id] = channel_id in self._busy
            case _Done(channel_id):
                if self._busy.pop(channel_id):
                    self.ref.tell(Keeps(channel_id))
            case _:
                super().receive(message)

    async def _find_channels(self) -> None:
        for channel_id in await self._db.run(keeps.channels):
            self.ref.tell(Keeps(channel_id))

    async def _work_through(self, channel_id: str) -> _Done:
        while keep := await self._db.run(keeps.oldest, channel_id):
            try:
                results = await self._fetch_all(keep)
            except ChatUnavailable:
                await trio.sleep(_RETRY_SECONDS)
                continue
            await self._db.run(keeps.finish, keep, results)
            (self.root / OUTBOX).tell(Flush())
            self.proven()
        return _Done(channel_id)

    async def _fetch_all(self, keep: keeps.Keep) -> list[Entry | str]:
        post = keep.source
        return [await self._fetch(keep.seat, post, file) for file in post.files] if post else []

    async def _fetch(self, seat: str, post: Post, file: Attachment) -> Entry | str:
        """The file's entry, or why it has none."""
        chat, name = self._services.chats.of(post.channel_id), library.document_name(file.name)
        try:
            with scratch_file(self._services) as copy:
                place = Path(f"/proc/self/fd/{copy.fileno()}")
                await persevere(chat, seat, partial(chat.download, seat, file, place))
                content = await take_in(self._services, copy, LARGEST)
        except Outage:
            raise
        except HelixError as error:
            return library.not_kept(name, str(error).rstrip("."))
        return Entry(name=name, content=content, author=post.author.name, source=post.id)
