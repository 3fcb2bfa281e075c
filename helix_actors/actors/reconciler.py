"""Finds the rooms that no live event has pointed to, such as a direct message opened meanwhile."""

from contextlib import suppress
from typing import NoReturn

import trio

from helix_actors.actors.messages import ROOMS, CatchUp, Open, Sweep
from helix_actors.bell import Bell
from helix_actors.chat.interface import TokenRejected
from helix_actors.services import Services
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
        rooms = self.root / ROOMS
        while True:
            for seat in self._services.config.seats:
                with suppress(TokenRejected):  # its connection reports that, and sweeps when cured
                    for channel_id in await self._services.chat.channels(seat):
                        rooms.tell(Open(channel_id))
            self.proven()
            with trio.move_on_after(_RESCAN_SECONDS) as quiet:
                await self._bell.wait()
            if quiet.cancelled_caught:  # the server promises no event, so look now and then
                rooms.tell(CatchUp())
