"""Work that follows the database from a little behind."""

from typing import NoReturn

from helix_actors.actors.messages import Stir
from helix_actors.bell import Bell
from helix_actors.services import Services
from supervisors import Actor


class Follower(Actor):
    """Its one task hears `bell` whenever there is something new."""

    def __init__(self, services: Services) -> None:
        self.services, self.bell = services, Bell()

    async def follow(self) -> NoReturn:
        raise NotImplementedError

    def start(self) -> None:
        self.ready()
        self.spawn(self.follow)

    def receive(self, message: object) -> None:
        if isinstance(message, Stir):
            self.bell.ring()
        else:
            super().receive(message)
