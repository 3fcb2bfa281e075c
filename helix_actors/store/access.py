"""Reaching the configured database, embedded or not, from the daemon or from a command."""

import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress

from helix_actors.config import DatabaseConfig
from helix_actors.credentials import Credentials
from helix_actors.errors import Outage
from helix_actors.home import Home, write_private
from helix_actors.store import embedded, hold, schema
from helix_actors.store.database import Address, Session


@contextmanager
def address_of(home: Home, config: DatabaseConfig, credentials: Credentials) -> Iterator[Address]:
    if config.url:
        yield Address(config.url, credentials.database_password(config))
    else:
        with embedded.address_of(home.postgres) as address:
            yield address


@asynccontextmanager
async def holding(home: Home, address: Address) -> AsyncIterator[Session]:
    """Be the one daemon of this database, with its schema brought up to date."""
    with closing(await Session.open(address)) as session:
        await session.run(hold.lock)
        await session.run(schema.migrate)
        await session.run(hold.sign, _identity(home))
        try:
            yield session
        finally:
            with suppress(Outage):
                await session.run(hold.sign_off)


@asynccontextmanager
async def visiting(home: Home, config: DatabaseConfig) -> AsyncIterator[Session]:
    """A command's connection. With no daemon, it runs the embedded server for the while."""
    async with AsyncExitStack() as stack:
        if not home.is_claimed():
            stack.enter_context(home.claimed())
            if not config.url:
                await stack.enter_async_context(embedded.run_postgres(home.postgres))
        address = stack.enter_context(address_of(home, config, Credentials(home)))
        yield stack.enter_context(closing(await Session.open(address)))


def _identity(home: Home) -> str:
    path = home.state / "id"
    if not path.exists():
        write_private(path, str(uuid.uuid4()))
    return path.read_text()
