"""Starts a room when its channel is first heard of, and passes it the channel's news."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

import trio

from helix_actors.actors.messages import (
    PATIENT,
    RECONCILER,
    ROOMS,
    CatchUp,
    CaughtUp,
    Open,
    OpenAtLeisure,
    Recheck,
    Sweep,
)
from helix_actors.actors.room import Room
from helix_actors.chat.interface import ChannelChanged
from helix_actors.services import Services
from protocols.chat import Post
from supervisors import ActorGone, Child, Ref, Supervisor

_RETRY_SECONDS = 0.05
_HEAD_START_SECONDS, _LEISURE_SECONDS = 1, 0.02
_CATCHING_UP = 8
"""At once, on each chat server. Half of the connections to it stay free for replies."""


class Rooms(Supervisor):
    def __init__(self, services: Services) -> None:
        super().__init__(PATIENT)
        self._services = services
        self._unopened: set[str] = set()
        self._queues = defaultdict[str, trio.CapacityLimiter](
            partial(trio.CapacityLimiter, _CATCHING_UP)
        )

    def start(self) -> None:
        super().start()
        (self.root / RECONCILER).tell(Sweep())

    def receive(self, message: object) -> None:
        match message:
            case Post(channel_id=channel_id):
                self._open(channel_id)
                (self.ref / channel_id).tell(message)
            case ChannelChanged(channel_id) if self.has_child(channel_id):
                (self.ref / channel_id).tell(CatchUp())
            case Open(channel_id) | ChannelChanged(channel_id):
                self._open(channel_id)
            case OpenAtLeisure(channel_ids):
                if unopened := {each for each in channel_ids if not self.has_child(each)}:
                    self._unopened |= unopened
                    self.coalesce(self._open_one_by_one)
            case CatchUp() | Recheck():
                for name in self.child_names:
                    (self.ref / name).tell(message)
            case _:
                super().receive(message)

    def _open(self, channel_id: str) -> None:
        if not self.has_child(channel_id):
            queue = self._queues[self._services.chats.of(channel_id).name]
            room = partial(Room, self._services, channel_id, queue)
            self.start_child(Child(channel_id, room))

    async def _open_one_by_one(self) -> None:
        """All at once, their catching up would hold up the first replies."""
        await trio.sleep(_HEAD_START_SECONDS)
        while self._unopened:
            self._open(self._unopened.pop())
            await trio.sleep(_LEISURE_SECONDS)


async def caught_up(root: Ref, channel_id: str) -> None:
    """Wait until a room has committed all that it had missed."""
    while True:
        with suppress(ActorGone):
            return await (root / ROOMS / channel_id).ask(CaughtUp())
        (root / ROOMS).tell(Open(channel_id))
        await trio.sleep(_RETRY_SECONDS)
