"""What a command may learn from the database without changing it, or making one."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from attrs import frozen

from helix_actors.chat.builtin import people
from helix_actors.chat.builtin.model import is_built_in
from helix_actors.config import Config
from helix_actors.credentials import Credentials
from helix_actors.home import Home
from helix_actors.store import access, schema, seats, workspaces
from helix_actors.store.database import Connection, Session
from protocols.workspace import Workspace

_PATIENCE = "10s"


@frozen
class Survey:
    schema: int = 0
    """Zero where Helix has never run."""
    channels: Mapping[str, str] = {}
    """The names of Mattermost's mapped channels, by id."""
    overrides: Mapping[str, seats.Overrides] = {}
    taken_names: frozenset[str] = frozenset()
    projects: Sequence[Workspace] = ()
    """Those that are not archived."""

    def check_seats(self, config: Config) -> None:
        """The daemon would not start with a seat that has a person's name."""
        people.refuse_taken(config.seats, self.taken_names)

    def accounts_of(self, config: Config, seat: str) -> list[str]:
        """The seat's own, after the one to which an operator has switched it."""
        own, overrides = config.seats[seat].account, self.overrides.get(seat, seats.Overrides())
        in_use = config.accounts_of(seat, overrides.account, overrides.instead_of)
        return list(dict.fromkeys([*in_use, *own]))


async def take_survey(home: Home, config: Config) -> Survey:
    if config.database.url:
        with (
            access.address_of(home, config.database, Credentials(home)) as address,
            closing(await Session.open(address)) as session,
        ):
            return await session.run(_survey)
    if not (home.postgres / "data").exists():
        return Survey()
    async with access.visiting(home, config.database) as session:
        return await session.run(_survey)


async def _survey(db: Connection) -> Survey:
    async with db.transaction(readonly=True):
        await db.execute("select set_config('statement_timeout', $1, true)", _PATIENCE)
        if await db.fetchval("select to_regclass('helix.migrations') is null"):
            return Survey()
        version = await db.fetchval("select coalesce(max(version), 0) from migrations")
        schema.refuse_newer(version, "the database")
        mapped = await db.fetch("select chat_id, name from rooms where mapped_ms is not null")
        has_chat = await db.fetchval("select to_regnamespace('helix_chat') is not null")
        has_tree = await db.fetchval("select to_regclass('helix.workspaces') is not null")
        return Survey(
            version,
            {row["chat_id"]: row["name"] for row in mapped if not is_built_in(row["chat_id"])},
            {
                name: await seats.overrides(db, name)
                for (name,) in await db.fetch("select name from seats")
            },
            await people.taken_names(db) if has_chat else frozenset(),
            await workspaces.live(db) if has_tree else (),
        )
