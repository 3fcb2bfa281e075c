"""Finds what no live event points to: rooms opened meanwhile, and work left over."""

from contextlib import suppress
from itertools import product
from typing import NoReturn

import trio

from helix_actors.actors.messages import OUTBOX, ROOMS, Flush, Open, OpenAtLeisure, Recheck, Sweep
from helix_actors.bell import Bell
from helix_actors.chat.interface import TokenRejected
from helix_actors.delivery.leftovers import count_leftovers
from helix_actors.services import Services
from helix_actors.store import outbox, retention, rooms, turns
from supervisors import Actor

_RESCAN_SECONDS = 15 * 60


class Reconciler(Actor):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._bell = Bell()
        self._due: set[Sweep] = set()

    def start(self) -> None:
        if self.predecessor:  # at the daemon's start, the rooms ask when they are there to be told
            self._due.add(Sweep())
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        if isinstance(message, Sweep):
            self._due.add(message)
            self._bell.ring()
        else:
            super().receive(message)

    async def _run(self) -> NoReturn:
        while True:
            await self._tidy()
            await self._find_rooms()
            self.proven()
            with trio.move_on_after(_RESCAN_SECONDS) as quiet:
                await self._bell.wait()
            if quiet.cancelled_caught:
                self._due.add(Sweep())
                (self.root / ROOMS).tell(Recheck())

    async def _tidy(self) -> None:
        db = self._services.db
        await db.run(turns.stop_unseated, self._services.config.seats)
        await count_leftovers(self._services)
        await db.run(outbox.revive)
        await db.run(retention.prune)
        (self.root / OUTBOX).tell(Flush())

    async def _find_rooms(self) -> None:
        services, rooms_actor = self._services, self.root / ROOMS
        due, self._due = self._due, set()
        captured = await services.db.run(rooms.attended)
        for chat, seat in product(services.chats.by_name, services.config.seats):
            if due.isdisjoint([Sweep(), Sweep((chat, seat))]):
                continue
            with suppress(TokenRejected):  # its connection reports that, and sweeps when cured
                written = await services.chats.by_name[chat].channels(seat)
                for channel_id in sorted(written, key=written.__getitem__, reverse=True):
                    if written[channel_id] > captured.get(channel_id, -1):
                        rooms_actor.tell(Open(channel_id))
        # Those with no new post may have edits, and the server lists none that is archived.
        rooms_actor.tell(OpenAtLeisure(list(captured)))
