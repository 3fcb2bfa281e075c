"""The edges that the actors share."""

from contextlib import suppress

from attrs import define

from helix_actors.chat.chats import Chats
from helix_actors.config import Config
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.journal import Journal
from helix_actors.store.database import Database
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.slots import Slots


@define(kw_only=True)
class Services:
    home: Home
    config: Config
    """Replaced whole by a reload, so read it where it is used."""
    credentials: Credentials
    journal: Journal
    db: Database
    chats: Chats
    jail: Jail
    slots: Slots

    def credentials_now(self, account: str) -> frozenset[str]:
        """An account's secrets. A key file that has gone is for the next start to report."""
        with suppress(HelixError, KeyError):
            return self.credentials.of_account(account, self.config.accounts[account])
        return frozenset()
