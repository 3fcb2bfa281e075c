"""Connections to PostgreSQL.

A store function is an ordinary asyncpg coroutine, and crosses the bridge whole. It cannot be
cancelled, so an actor's replacement never races a commit that was still on its way.
"""

import json
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar

import asyncpg
import trio
from attrs import field, frozen

from helix_actors.errors import Outage
from helix_actors.store.bridge import catch_up, cross

P = ParamSpec("P")
T = TypeVar("T")

Row: TypeAlias = asyncpg.Record
if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[Row]
else:
    Connection = asyncpg.Connection

Query: TypeAlias = Callable[Concatenate[Connection, P], Coroutine[Any, Any, T]]

_SESSIONS = 4
_SETTINGS = {
    "application_name": "helix",
    "search_path": "helix",
    # Planning costs more than these queries do, so each is planned once. That can be while a
    # table is nearly empty, and the plan must still suit it when it is not.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "jit": "off",
}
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


class Session:
    """One connection."""

    def __init__(self, connection: Connection) -> None:
        self.lost = trio.Event()
        self._connection = connection
        connection.add_termination_listener(lambda _: self.lost.set())

    @classmethod
    async def open(cls, address: Address) -> "Session":
        return cls(await _attempt(_connect(address)))

    def close(self) -> None:
        self._connection.terminate()
        catch_up()

    async def run(self, query: Query[P, T], *args: P.args, **options: P.kwargs) -> T:
        """Run a store function. One that must be atomic opens its own transaction."""
        return await _attempt(query(self._connection, *args, **options))


class Database:
    """A few sessions, shared. While it is not open, every call raises `Outage`.

    asyncpg's own pool costs a task and two more turns of its loop for each call.
    """

    def __init__(self) -> None:
        self._address: Address | None = None
        self._idle: list[Session] = []
        self._busy: set[Session] = set()
        self._turns = trio.Semaphore(_SESSIONS)

    @contextmanager
    def opened(self, address: Address) -> Iterator[None]:
        self._address = address
        try:
            yield
        finally:
            self._address = None
            sessions, self._idle = [*self._idle, *self._busy], []
            for session in sessions:
                session.close()

    async def run(self, query: Query[P, T], *args: P.args, **options: P.kwargs) -> T:
        await trio.lowlevel.checkpoint_if_cancelled()
        try:
            self._turns.acquire_nowait()
        except trio.WouldBlock:
            await self._turns.acquire()
        session = None
        try:
            if (address := self._address) is None:
                raise Outage("the database is not connected")
            session = self._idle.pop() if self._idle else await Session.open(address)
            self._busy.add(session)
            result = await session.run(query, *args, **options)
            if self._address is address:
                self._busy.remove(session)
                self._idle.append(session)
                session = None
            return result
        finally:
            if session:  # after an error, who knows what state it is in
                self._busy.discard(session)
                session.close()
            self._turns.release()


async def _attempt(work: Coroutine[Any, Any, T]) -> T:
    try:
        return await cross(work)
    except asyncpg.DataError:  # asyncpg files a wrong argument under interface errors
        raise
    except _OUTAGES as error:
        why = " ".join(str(error).split()) or "no answer"
        raise Outage(
            f"PostgreSQL cannot be used ({why}); check that it runs, has disk space, "
            "and is where [database] says"
        ) from error


async def _connect(address: Address) -> Connection:
    connection: Connection = await asyncpg.connect(
        address.url,
        password=address.password,
        timeout=_CONNECT_SECONDS,
        command_timeout=_QUERY_SECONDS,
        max_cached_statement_lifetime=0,
        server_settings=_SETTINGS,
    )
    await connection.set_type_codec(
        "jsonb", encoder=json.dumps, decoder=json.loads, schema="pg_catalog"
    )
    return connection
