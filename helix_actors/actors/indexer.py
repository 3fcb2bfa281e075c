"""Indexes what has been captured, behind the turns' backs, so that a search finds little to do."""

from typing import NoReturn

import trio

from helix_actors.actors.messages import Stir
from helix_actors.bell import Bell
from helix_actors.services import Services
from helix_actors.store import indexing
from supervisors import Actor

_REST_SECONDS = 5


class Indexer(Actor):
    def __init__(self, services: Services) -> None:
        self._db, self._bell = services.db, Bell()

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        if isinstance(message, Stir):
            self._bell.ring()
        else:
            super().receive(message)

    async def _run(self) -> NoReturn:
        while True:
            await trio.sleep(_REST_SECONDS)
            await self._db.run(indexing.step)
            while await self._db.run(indexing.step, ()):  # a long sweep need not ask every room
                pass
            self.proven()
            await self._bell.wait()  # a new document comes with a post, and a move with a catch-up
