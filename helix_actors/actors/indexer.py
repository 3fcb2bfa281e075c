"""Indexes what has been captured, behind the turns' backs, so that a search finds little to do."""

from typing import NoReturn

import trio

from helix_actors.actors.follower import Follower
from helix_actors.store import indexing

_REST_SECONDS = 5
_STEP_POSTS, _PAUSE_SECONDS = 40, 0.02
"""Short steps with pauses: a turn's commit waits behind what a step writes."""


class Indexer(Follower):
    async def follow(self) -> NoReturn:
        db = self.services.db
        while True:
            await trio.sleep(_REST_SECONDS)
            rooms: tuple[()] | None = None
            while await db.run(indexing.step, rooms, _STEP_POSTS):
                rooms = ()  # a long sweep need not ask every room
                await trio.sleep(_PAUSE_SECONDS)
            self.proven()
            await self.bell.wait()  # a new document comes with a post, and a move with a catch-up
