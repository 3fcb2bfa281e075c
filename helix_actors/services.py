"""The edges that the actors share."""

from contextlib import suppress

from attrs import define

from helix_actors.chat.chats import Chats
from helix_actors.config import AccountConfig, Config
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.journal import Journal
from helix_actors.machines.lines import Lines
from helix_actors.machines.machine import Here, Machine
from helix_actors.machines.site import Site
from helix_actors.store import seats
from helix_actors.store.database import Database
from helix_actors.store.overflows import Capacity
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.slots import Slots
from helix_actors.tools.benches import Benches
from protocols.chat import Post
from protocols.text import storable
from protocols.vendor import Tools
from protocols.workspace import Workspace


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
    benches: Benches
    lines: Lines

    @property
    def here(self) -> Here:
        return Here(Site(self.home, self.jail))

    def machine(self, workspace: Workspace | None) -> Machine:
        return self.lines.to(workspace) if workspace and workspace.host else self.here

    def operators(self, channel_id: str) -> set[str]:
        return self.chats.operators(self.config, self.chats.of(channel_id))

    def approvers(self, seat: str, channel_id: str) -> set[str]:
        settings = self.config.seats.get(seat)
        return self.operators(channel_id).union(settings.approvers if settings else ())

    @property
    def capacity(self) -> Capacity:
        return Capacity(self.config.limits.mailbox, self.config.limits.turns_per_person)

    def may_ask(self, seat: str, post: Post) -> bool:
        people = seat in self.config.seats and self.config.seats[seat].people
        if people is None:
            return True
        return post.author.name in self.operators(post.channel_id).union(people or ())

    def tools_of(self, seat: str) -> Tools:
        return self.config.seats[seat].tools if self.jail.bubblewrap else Tools.NONE

    async def accounts_in_use(self) -> dict[str, AccountConfig]:
        """By seat, the account that it would start on."""
        found = {}
        for name in list(self.config.seats):
            overrides = await self.db.run(seats.overrides, name)
            if name in self.config.seats:
                first = self.config.accounts_of(name, overrides.account, overrides.instead_of)[0]
                found[name] = self.config.accounts[first]
        return found

    def credentials_now(self, account: str) -> frozenset[str]:
        """An account's secrets. A key file that has gone is for the next start to report."""
        with suppress(HelixError, KeyError):
            return self.credentials.of_account(account, self.config.accounts[account])
        return frozenset()

    def all_credentials(self) -> frozenset[str]:
        for account in self.config.accounts:  # a program refreshes its login as it runs
            self.credentials_now(account)
        return self.credentials.known

    def fit_to_show(self, text: str) -> str:
        """For text from a workspace, where a seat may have copied its newest login."""
        self.all_credentials()
        return self.credentials.redact(storable(text))
