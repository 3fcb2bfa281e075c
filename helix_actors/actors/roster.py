"""A supervisor with one child for each configured seat."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import filterfalse

from attrs import define

from helix_actors.actors.messages import PATIENT, Reconfigured
from helix_actors.services import Services
from supervisors import Actor, Child, ChildExited, Request, Supervisor


@define(eq=False)
class RestartSeat(Request[None]):
    """Answered once the old child, and all beneath it, has ended."""

    name: str


class Roster(Supervisor):
    def __init__(
        self, services: Services, make: Callable[[Services, str], Actor], chat: str | None = None
    ) -> None:
        """Given a chat server's name, it is empty until that server is configured."""
        self._services, self._make, self._chat = services, make, chat
        self._restarts: list[RestartSeat] = []
        super().__init__(PATIENT, map(self._child, self._seats))

    @property
    def _seats(self) -> Collection[str]:
        wanted = self._chat is None or self._chat in self._services.chats.by_name
        return self._services.config.seats if wanted else ()

    def receive(self, message: object) -> None:
        match message:
            case RestartSeat(name):
                if self.is_alive(name):
                    self._restarts.append(message)
                else:
                    message.reply(None)
                self.restart_child(name)
            case Reconfigured(changed):
                for name in {*changed, *filterfalse(self.has_child, self._seats)}:
                    self._reconfigure(name, message)
            case ChildExited(name):
                super().receive(message)
                for request in [request for request in self._restarts if request.name == name]:
                    self._restarts.remove(request)
                    request.reply(None)
                if name in self._seats and not self.has_child(name):
                    self.start_child(self._child(name))  # removed and put back in one breath
            case _:
                super().receive(message)

    def _reconfigure(self, name: str, message: Reconfigured) -> None:
        wanted = name in self._seats
        if not self.has_child(name):
            if wanted:
                self.start_child(self._child(name))
        elif wanted:
            (self.ref / name).tell(message)
        else:
            self.remove_child(name)

    def _child(self, name: str) -> Child:
        return Child(name, partial(self._make, self._services, name))
