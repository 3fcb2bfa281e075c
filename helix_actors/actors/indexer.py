"""Indexes what has been captured, behind the turns' backs, so that a search finds little to do."""

from typing import NoReturn

import trio

from helix_actors.actors.follower import Follower
from helix_actors.store import indexing

_REST_SECONDS = 5


class Indexer(Follower):
    async def follow(self) -> NoReturn:
        db = self.services.db
        while True:
            await trio.sleep(_REST_SECONDS)
            await db.run(indexing.step)
            while await db.run(indexing.step, ()):  # a long sweep need not ask every room
                pass
            self.proven()
            await self.bell.wait()  # a new document comes with a post, and a move with a catch-up
