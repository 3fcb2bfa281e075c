"""A supervisor with one child for each configured seat."""

from collections.abc import Callable
from functools import partial

from attrs import define

from helix_actors.actors.messages import PATIENT, Reconfigured
from helix_actors.services import Services
from supervisors import Actor, Child, ChildExited, Request, Supervisor


@define(eq=False)
class RestartSeat(Request[None]):
    """Answered once the old child, and all beneath it, has ended."""

    name: str


class Roster(Supervisor):
    def __init__(self, services: Services, make: Callable[[Services, str], Actor]) -> None:
        self._services = services
        self._make = make
        self._restarts: list[RestartSeat] = []
        super().__init__(PATIENT, map(self._child, services.config.seats))

    def receive(self, message: object) -> None:
        match message:
            case RestartSeat(name):
                if self.is_alive(name):
                    self._restarts.append(message)
                else:
                    message.reply(None)
                self.restart_child(name)
            case Reconfigured(changed):
                for name in changed:
                    self._reconfigure(name, message)
            case ChildExited(name):
                super().receive(message)
                for request in [request for request in self._restarts if request.name == name]:
                    self._restarts.remove(request)
                    request.reply(None)
                if name in self._services.config.seats and not self.has_child(name):
                    self.start_child(self._child(name))  # removed and put back in one breath
            case _:
                super().receive(message)

    def _reconfigure(self, name: str, message: Reconfigured) -> None:
        wanted = name in self._services.config.seats
        if not self.has_child(name):
            if wanted:
                self.start_child(self._child(name))
        elif wanted:
            (self.ref / name).tell(message)
        else:
            self.remove_child(name)

    def _child(self, name: str) -> Child:
        return Child(name, partial(self._make, self._services, name))
