"""Makes the built-in chat ready for the configured seats, before any of them connects."""

from helix_actors.chat.builtin.client import describe
from helix_actors.config import Config
from helix_actors.services import Services
from helix_actors.store import rooms
from supervisors import Actor


class Host(Actor):
    def __init__(self, services: Services) -> None:
        self._services = services

    def start(self) -> None:
        self.spawn(self._run)

    async def _run(self) -> None:
        await seat_everyone(self._services, self._services.config)
        self.ready()


async def seat_everyone(services: Services, config: Config) -> None:
    server = services.chats.server
    if general := await server.set_up(config.seats, with_general=config.mattermost is None):
        await services.db.run(rooms.map_channel, describe(general, config.seats), 1)
