"""Carries out each `keep`."""

import trio

from helix_actors.actors.backlog import Backlog
from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.chat.interface import ChatUnavailable
from helix_actors.library.accession import fetch_entry
from helix_actors.services import Services
from helix_actors.store import keeps
from helix_actors.store.documents import Entry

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
        services, seat = self._services, keep.seat
        return [await fetch_entry(services, seat, post, f) for f in post.files] if post else []
