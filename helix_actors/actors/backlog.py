"""Work that posts leave to be done off their room's task."""

from attrs import frozen

from helix_actors.actors.messages import Pending
from supervisors import Actor


@frozen
class _Done:
    channel_id: str


class Backlog(Actor):
    """Takes a room's work in order, and has no room wait for another."""

    def __init__(self) -> None:
        self._busy: dict[str, bool] = {}
        """Whether more may have come since the channel's task began."""

    async def channels(self) -> list[str]:
        """Those in which work is waiting."""
        raise NotImplementedError

    async def take_next(self, channel_id: str) -> bool:
        """Say whether there was any."""
        raise NotImplementedError

    def start(self) -> None:
        self.ready()
        self.spawn(self._find_channels)

    def receive(self, message: object) -> None:
        match message:
            case Pending(channel_id):
                if channel_id not in self._busy:
                    self.spawn(self._work_through, channel_id)
                self._busy[channel_id] = channel_id in self._busy
            case _Done(channel_id):
                if self._busy.pop(channel_id):
                    self.ref.tell(Pending(channel_id))
            case _:
                super().receive(message)

    async def _find_channels(self) -> None:
        for channel_id in await self.channels():
            self.ref.tell(Pending(channel_id))

    async def _work_through(self, channel_id: str) -> _Done:
        while await self.take_next(channel_id):
            pass
        return _Done(channel_id)
