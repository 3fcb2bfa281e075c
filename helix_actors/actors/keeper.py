"""Carries out each `keep`."""

from functools import partial
from pathlib import Path

import trio

from helix_actors.actors.backlog import Backlog
from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.chat.interface import ChatUnavailable
from helix_actors.chat.transfer import persevere
from helix_actors.errors import HelixError, Outage
from helix_actors.library.accession import LARGEST, scratch_file, take_in
from helix_actors.services import Services
from helix_actors.store import keeps
from helix_actors.store.documents import Entry
from protocols import library
from protocols.chat import Attachment, Post

_RETRY_SECONDS = 2


class Keeper(Backlog):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services, self._db = services, services.db

    async def channels(self) -> list[str]:
        return await self._db.run(keeps.channels)

    async def take_next(self, channel_id: str) -> bool:
        if (keep := await self._db.run(keeps.oldest, channel_id)) is None:
            return False
        try:
            results = await self._fetch_all(keep)
        except ChatUnavailable:
            await trio.sleep(_RETRY_SECONDS)
        else:
            await self._db.run(keeps.finish, keep, results)
            (self.root / OUTBOX).tell(Flush())
            self.proven()
        return True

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
