"""The one bridge from trio to asyncpg, which runs on an asyncio loop in a thread of its own.

A store function is an ordinary asyncpg coroutine, and crosses the bridge whole. It cannot be
cancelled, so an actor's replacement never races a commit that was still on its way.
"""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar, cast

import asyncpg
import trio
from attrs import field, frozen

from helix_actors.errors import Outage

P = ParamSpec("P")
T = TypeVar("T")

Row: TypeAlias = asyncpg.Record
if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Row]
else:
    Connection = asyncpg.Connection

_POOL_SIZE = 4
_CONNECT_SECONDS = 5
_QUERY_SECONDS = 60
_OUTAGES = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.OperatorInterventionError,
    asyncpg.PostgresSystemError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.InsufficientPrivilegeError,
)


@frozen
class Address:
    url: str = field(repr=False)
    password: str | None = field(default=None, repr=False)


class Database:
    """A pool of connections. While it is not open, every call raises `Outage`."""

    def __init__(self) -> None:
        self._pool: asyncpg.Pool[Row] | None = None

    @asynccontextmanager
    async def opened(self, address: Address) -> AsyncIterator[None]:
        async def create() -> "asyncpg.Pool[Row]":
            return await asyncpg.create_pool(
                min_size=1,
                max_size=_POOL_SIZE,
                max_inactive_connection_lifetime=0,
                init=_prepare,
                reset=_keep,
                **_options(address),
            )

        self._pool = pool = await _cross(create())
        try:
            yield
        finally:
            self._pool = None
            _loop().call_soon_threadsafe(pool.terminate)

    async def run(
        self, query: Callable[Concatenate[Connection, P], Awaitable[T]], *a: P.args, **k: P.kwargs
    ) -> T:
        """Run a store function. One that must be atomic opens its own transaction."""
        await trio.lowlevel.checkpoint_if_cancelled()
        if (pool := self._pool) is None:
            raise Outage("the database is not connected")

        async def call() -> T:
            async with pool.acquire() as connection:
                return await query(cast(Connection, connection), *a, **k)

        return await _cross(call())


class Session:
    """One connection, for what lasts only as long as a connection does."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.lost = trio.Event()

    async def run(
        self, query: Callable[Concatenate[Connection, P], Awaitable[T]], *a: P.args, **k: P.kwargs
    ) -> T:
        async def call() -> T:
            return await query(self._connection, *a, **k)

        return await _cross(call())


@asynccontextmanager
async def open_session(address: Address) -> AsyncIterator[Session]:
    token = trio.lowlevel.current_trio_token()

    def report_loss(_: object) -> None:
        token.run_sync_soon(session.lost.set)

    async def connect() -> Session:
        connection: Connection = await asyncpg.connect(**_options(address))
        await _prepare(connection)
        connection.add_termination_listener(report_loss)
        return Session(connection)

    async def close(connection: Connection) -> None:
        connection.remove_termination_listener(report_loss)
        connection.terminate()

    session = await _cross(connect())
    try:
        yield session
    finally:
        await session.run(close)


async def _cross(work: Coroutine[Any, Any, T]) -> T:
    task, token = trio.lowlevel.current_task(), trio.lowlevel.current_trio_token()
    future = asyncio.run_coroutine_threadsafe(work, _loop())
    future.add_done_callback(lambda _: token.run_sync_soon(trio.lowlevel.reschedule, task))
    await trio.lowlevel.wait_task_rescheduled(lambda _: trio.lowlevel.Abort.FAILED)
    try:
        return future.result()
    except asyncpg.DataError:  # asyncpg files a wrong argument under interface errors
        raise
    except _OUTAGES as error:
        why = " ".join(str(error).split()) or "no answer"
        raise Outage(
            f"PostgreSQL cannot be used ({why}); check that it runs, has disk space, "
            "and is where [database] says"
        ) from error


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="asyncpg", daemon=True).start()
    return loop


def _options(address: Address) -> dict[str, Any]:
    return {
        "dsn": address.url,
        "password": address.password,
        "timeout": _CONNECT_SECONDS,
        "command_timeout": _QUERY_SECONDS,
        "max_cached_statement_lifetime": 0,
        "server_settings": {"search_path": "helix", "application_name": "helix", "jit": "off"},
    }


async def _prepare(connection: Connection) -> None:
    await connection.set_type_codec(
        "jsonb", encoder=json.dumps, decoder=json.loads, schema="pg_catalog"
    )


async def _keep(_: object) -> None:
    """No store function leaves state on a connection, so none needs the usual reset query."""
