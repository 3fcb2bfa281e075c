"""One seat's live connection to the chat. It crashes when that fails, and so reconnects."""

from collections.abc import Mapping

from helix_actors.actors.messages import (
    OUTBOX,
    RECONCILER,
    ROOMS,
    CatchUp,
    Flush,
    Reconfigured,
    Sweep,
)
from helix_actors.chat.interface import ChatEvent, Connected, Gap, Reacted
from helix_actors.services import Services
from supervisors import Actor


class Connection(Actor):
    def __init__(self, chat: str, services: Services, seat: str) -> None:
        self._chat = services.chats.by_name[chat]
        self._services = services
        self._seat = seat
        self._connected = False

    def start(self) -> None:
        self.ready()  # nothing waits for the chat: an outage must not hold up the start
        self.spawn(self._chat.listen, self._seat, self._report)

    def receive(self, message: object) -> None:
        if not isinstance(message, Reconfigured):
            super().receive(message)

    def details(self) -> Mapping[str, object]:
        return {"connected": self._connected}

    def _report(self, event: ChatEvent) -> None:
        match event:
            case Connected() if not self._connected:
                self._connected = True
                self.proven()
                self._services.journal.record("chat.connected", self._seat, self._chat.name)
                (self.root / OUTBOX).tell(Flush())
            case Connected():
                pass
            case Gap():
                # Straight to the rooms, so that it is ahead of every post that follows.
                (self.root / ROOMS).tell(CatchUp(self._seat))
                (self.root / RECONCILER).tell(Sweep((self._chat.name, self._seat)))
            case Reacted(post_id):
                for asking in self._services.benches.askings():
                    if asking.post and asking.post.id == post_id:
                        asking.bell.ring()
            case _:
                (self.root / ROOMS).tell(event)
