"""The actors that keep the database: its server, the daemon's hold on it, and the journal in it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

import trio

from helix_actors.errors import Outage
from helix_actors.services import Services
from helix_actors.store import access, embedded, hold
from helix_actors.store.database import Session
from supervisors import Actor

_CHECK_SECONDS = 10
_GATHER_SECONDS = 0.25


class Postgres(Actor):
    def __init__(self, services: Services) -> None:
        self._directory = services.home.postgres
        self._pid: int | None = None

    def start(self) -> None:
        self.spawn(self._run)

    def details(self) -> Mapping[str, object]:
        return {"pid": self._pid}

    async def _run(self) -> None:
        async with embedded.run_postgres(self._directory) as self._pid:
            self.ready()
            await trio.sleep_forever()


class Hold(Actor):
    """Lives only while this daemon holds the database, so nothing that follows it outlives that."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def start(self) -> None:
        self.spawn(self._run)

    async def _run(self) -> NoReturn:
        s = self._services
        with access.address_of(s.home, s.config.database, s.credentials) as address:
            async with access.holding(s.home, address) as session:
                with s.db.opened(address):
                    self.ready()
                    await _outlast(session)
        raise Outage("the connection to PostgreSQL was lost")


async def _outlast(session: Session) -> None:
    while not session.lost.is_set():
        await session.run(hold.check, _CHECK_SECONDS)  # a network can fail without a word
        with trio.move_on_after(_CHECK_SECONDS):
            await session.lost.wait()


class JournalWriter(Actor):
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._journal = services.journal

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    async def _run(self) -> NoReturn:
        try:
            while True:
                await self._journal.flush(self._db)
                await self._journal.bell.wait()
                await trio.sleep(_GATHER_SECONDS)  # one commit for many, and none in a turn's way
        finally:
            with trio.CancelScope(shield=True), suppress(Outage):
                await self._journal.flush(self._db)
