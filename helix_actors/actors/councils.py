"""Keeps an actor running for each council that sits, or has been spoken to."""

from functools import partial

import trio
from attrs import frozen

from helix_actors.actors.council import CouncilActor
from helix_actors.actors.messages import PATIENT, Review, Summon, ThreadGrew
from helix_actors.services import Services
from helix_actors.store import councils
from helix_actors.store.councils import Place
from supervisors import Child, ChildExited, Restart, Supervisor


@frozen
class _Found:
    places: list[Place]


class Councils(Supervisor):
    def __init__(self, services: Services) -> None:
        super().__init__(PATIENT)
        self._services = services
        self._by_root: dict[str, str] = {}
        self._seating = trio.Lock()

    def start(self) -> None:
        super().start()
        self.coalesce(self._find, None)

    def receive(self, message: object) -> None:
        match message:
            case Summon(council_id):
                self.coalesce(self._find, council_id)
            case ThreadGrew(root) if root in self._by_root:
                (self.ref / self._by_root[root]).tell(Review())
            case ThreadGrew():
                pass
            case _Found(places):
                for place in places:
                    self._attend(place)
            case ChildExited(name):
                super().receive(message)
                if not self.has_child(name):
                    self._by_root = {r: each for r, each in self._by_root.items() if each != name}
                    self.coalesce(self._find, None)  # it may have been spoken to as it left
            case _:
                super().receive(message)

    def _attend(self, place: Place) -> None:
        name = self._by_root[place.root] = str(place.id)
        if self.has_child(name):
            (self.ref / name).tell(Review())
        else:
            make = partial(CouncilActor, self._services, place, self._seating)
            self.start_child(Child(name, make, Restart.TRANSIENT))

    async def _find(self, council_id: int | None) -> _Found:
        if council_id is None:
            return _Found(await self._services.db.run(councils.needing_an_actor))
        place = await self._services.db.run(councils.place, council_id)
        return _Found([place] if place else [])
