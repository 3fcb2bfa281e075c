"""Indexes what has been captured, behind the turns' backs, so that a search finds little to do."""

from typing import NoReturn

import trio

from helix_actors.services import Services
from helix_actors.store import indexing
from supervisors import Actor

_REST_SECONDS = 5


class Indexer(Actor):
    def __init__(self, services: Services) -> None:
        self._db = services.db

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    async def _run(self) -> NoReturn:
        while True:
            await trio.sleep(_REST_SECONDS)
            await self._db.run(indexing.step)
            while await self._db.run(indexing.step, ()):  # a long sweep need not ask every room
                pass
            self.proven()
