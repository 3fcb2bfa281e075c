"""The chat servers in use. The built-in one always runs, so that a room begun there goes on."""

from helix_actors.chat.builtin.client import BuiltIn
from helix_actors.chat.builtin.model import PeopleChanged, is_built_in
from helix_actors.chat.builtin.server import Server
from helix_actors.chat.interface import Chat
from helix_actors.chat.mattermost.client import Mattermost
from helix_actors.config import Config
from helix_actors.credentials import Credentials
from helix_actors.store.database import Database


class Chats:
    def __init__(self, db: Database, credentials: Credentials) -> None:
        self.server = Server(db, credentials.redact)
        self.built_in = BuiltIn(self.server)
        self.mattermost: Mattermost | None = None
        self._credentials = credentials

    def configure(self, config: Config) -> None:
        self.server.announce(PeopleChanged())  # the operators may have
        self.built_in.public_url = config.web.url
        if config.mattermost and not self.mattermost:
            self.mattermost = Mattermost(config.mattermost.url, self._credentials.bots)

    async def aclose(self) -> None:
        if self.mattermost:
            await self.mattermost.aclose()

    @property
    def by_name(self) -> dict[str, Chat]:
        chats: list[Chat | None] = [self.built_in, self.mattermost]
        return {chat.name: chat for chat in chats if chat}

    @property
    def main(self) -> Chat:
        return self.mattermost or self.built_in

    def of(self, channel_id: str) -> Chat:
        """With Mattermost unconfigured, its channels are as if deleted."""
        return self.mattermost if self.mattermost and not is_built_in(channel_id) else self.built_in

    def operators(self, config: Config, chat: Chat) -> set[str]:
        """One server's `alice` need not be the other's."""
        if chat is self.built_in:
            return {self.server.owner.name, *config.web.operators}
        return set(config.mattermost.operators if config.mattermost else ())
