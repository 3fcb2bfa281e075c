"""The page's login, a bearer token.

A cookie would also go to every other port of the same host, where a seat with tools can listen.
"""

from collections.abc import Collection

from attrs import field, frozen
from starlette.requests import HTTPConnection

from helix_actors.chat.builtin import channels, people
from helix_actors.chat.builtin.model import User
from helix_actors.store.database import Database
from helix_actors.web.gate import Gate, NotLoggedIn, Visitor


@frozen
class Login(Visitor):
    user: User
    token: str = field(repr=False)
    _db: Database

    async def channels(self) -> Collection[str]:
        return [each.id for each, _ in await self._db.run(channels.seen_by, self.user)]

    async def can_read(self, channel_id: str) -> bool:
        channel = await self._db.run(channels.get, channel_id)
        return channel is not None and channel.admits(self.user)


class PageGate(Gate[Login]):
    recheck_seconds = 600  # the chat says when one has ended

    async def admit(self, _: HTTPConnection, token: str) -> Login:
        services, chats = self._services, self._services.chats
        if (user := await services.db.run(people.logged_in, token)) is None:
            raise NotLoggedIn("you are not logged in; ask an operator for a link")
        is_operator = user.name in chats.operators(services.config, chats.built_in)
        return Login(user.name, is_operator, user, token, services.db)
