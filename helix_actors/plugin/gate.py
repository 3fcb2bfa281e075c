"""The plugin's login: the person's own Mattermost session, which Mattermost checks each time."""

from collections.abc import Collection

from attrs import frozen
from starlette.requests import HTTPConnection, Request

from helix_actors.chat.builtin.model import Forbidden, NotFound
from helix_actors.chat.mattermost.sessions import Session
from helix_actors.plugin.bundle import ONLY_FROM
from helix_actors.web.gate import Gate, NotLoggedIn, Visitor
from protocols.plugin import is_same_origin

MARK = "X-Requested-With"
"""Another origin's page can send it only after asking, and no form or link can."""
_COOKIE = "MMAUTHTOKEN"


@frozen
class Member(Visitor):
    session: Session

    async def channels(self) -> Collection[str]:
        return await self.session.channels()

    async def can_read(self, channel_id: str) -> bool:
        return await self.session.is_in(channel_id)


class PluginGate(Gate[Member]):
    recheck_seconds = 5

    def is_mattermosts(self, origin: str) -> bool:
        chat, config = self._services.chats.mattermost, self._services.config.mattermost
        addresses = (chat.site_url, config.url) if chat and config else ()
        return any(is_same_origin(origin, address) for address in addresses)

    async def admit(self, connection: HTTPConnection, _: str) -> Member:
        services, headers = self._services, connection.headers
        if (chat := services.chats.mattermost) is None:
            raise NotFound("this Helix has joined no Mattermost")
        # A browser names the origin of every WebSocket, and of each marked request from elsewhere.
        is_marked = MARK in headers if isinstance(connection, Request) else "Origin" in headers
        if not (is_marked and self.is_mattermosts(headers.get("Origin", chat.site_url))):
            raise Forbidden(f"{ONLY_FROM}, at {chat.site_url}, may ask that")
        if (session := await chat.sessions.open(connection.cookies.get(_COOKIE, ""))) is None:
            raise NotLoggedIn("you are not logged in to Mattermost")
        name = session.user.username
        return Member(name, name in services.chats.operators(services.config, chat), session)
