"""Finds what no live event points to: rooms opened meanwhile, and work left over."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import NoReturn

import trio

from helix_actors.actors.messages import OUTBOX, ROOMS, CatchUp, Flush, Open, Sweep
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

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        if isinstance(message, Sweep):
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
            if quiet.cancelled_caught:  # the server promises no event, so look now and then
                (self.root / ROOMS).tell(CatchUp())

    async def _tidy(self) -> None:
        db = self._services.db
        await db.run(turns.stop_unseated, self._services.config.seats)
        await count_leftovers(self._services)
        await db.run(outbox.revive)
        await db.run(retention.prune)
        (self.root / OUTBOX).tell(Flush())

    async def _find_rooms(self) -> None:
        def open_all(channel_ids: Iterable[str]) -> None:
            for channel_id in channel_ids:
                (self.root / ROOMS).tell(Open(channel_id))

        # They catch up in this order, so those with news go first.
        for chat, seat in product(
            self._services.chats.by_name.values(), self._services.config.seats
        ):
            with suppress(TokenRejected):  # its connection reports that, and sweeps when cured
                open_all(await chat.channels(seat))
        open_all(await self._services.db.run(rooms.attended))
