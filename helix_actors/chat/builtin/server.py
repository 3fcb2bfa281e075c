"""The built-in chat's server: commits each change, then tells whoever listens, in that order."""

import getpass
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import ParamSpec

import trio
from attrs import evolve

from helix_actors.chat.builtin import channels, membership, people, posts
from helix_actors.chat.builtin.model import (
    GENERAL,
    Change,
    Channel,
    Draft,
    Kind,
    Message,
    News,
    Uncertain,
    User,
)
from helix_actors.errors import Outage
from helix_actors.store.database import Connection, Database, Query
from protocols.chat import RoomKind
from protocols.mentions import is_username
from protocols.text import storable
from protocols.vendors import VENDORS

P = ParamSpec("P")


class Server:
    def __init__(self, db: Database, redact: Callable[[str], str]) -> None:
        self.db = db
        self.owner = User("", Kind.PERSON)
        """Whoever can use the control socket, once `set_up` has run."""
        self._redact = redact
        self._writing = trio.StrictFIFOLock()
        self._listeners: set[Callable[[News], None]] = set()

    @contextmanager
    def listening(self, hear: Callable[[News], None]) -> Iterator[None]:
        self._listeners.add(hear)
        try:
            yield
        finally:
            self._listeners.remove(hear)

    def announce(self, news: News) -> None:
        for hear in list(self._listeners):
            hear(news)

    def clean(self, text: str) -> str:
        """People's text, as it may be stored."""
        return self._redact(storable(text))

    async def change(self, query: Query[P, Change], *args: P.args, **options: P.kwargs) -> Change:
        """One at a time, so that a channel's clock, its commits and its news have one order."""

        async def atomically(db: Connection) -> Change:
            async with db.transaction():
                return await query(db, *args, **options)

        async with self._writing:
            try:
                change = await self.db.run(atomically)
            except Outage:
                self.announce(Uncertain())
                raise
            self.announce(change)
            return change

    async def post(self, user: User, channel_id: str, draft: Draft) -> Message:
        draft = evolve(draft, text=self.clean(draft.text))
        return (await self.change(posts.add, user, channel_id, draft)).posts[0]

    async def set_up(self, seats: Collection[str], *, with_general: bool) -> Channel | None:
        """Give each seat its user, and a place in `general`, which is returned if there is one."""
        self.owner = User(await self.db.run(people.owner, _owner_names(seats)), Kind.PERSON)
        general = await self.db.run(channels.named, RoomKind.CHANNEL, GENERAL)
        if general or with_general:
            return (await self.change(_seat_in_general, self.owner, seats)).channel
        await self.db.run(people.enrol_seats, seats)
        return None


async def _seat_in_general(db: Connection, owner: User, seats: Collection[str]) -> Change:
    """A seat that somebody has taken out of it stays out."""
    new = await people.enrol_seats(db, seats)
    if general := await channels.named(db, RoomKind.CHANNEL, GENERAL):
        return await membership.admit(db, general, new)
    return await membership.create(db, owner, GENERAL, False, seats)


def _owner_names(seats: Collection[str]) -> list[str]:
    """A service's account is no person, and is usually called after the seat that it runs."""
    names = ["operator", "owner", "the-operator"]
    with suppress(KeyError, OSError):  # a container's user may have no name
        names.insert(0, getpass.getuser().lower())
    kept = {*seats, *VENDORS, "root", "helix"}
    return [name for name in names if is_username(name) and name not in kept]
