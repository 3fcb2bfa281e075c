"""One daemon holds a database at a time.

The hold is an advisory lock. A restart of PostgreSQL frees every lock, so for a while after one
only the daemon that held it before may take it.
"""

import asyncpg

from helix_actors.errors import HelixError
from helix_actors.store.database import Connection

_LOCK = 0x68656C6978_00
_RESERVED_SECONDS = 60
_HELD = "another Helix holds this database; stop it first, or give this one a database of its own"


async def lock(db: Connection) -> None:
    # The server must notice a holder whose machine has vanished, or nobody could follow it.
    await db.execute("set tcp_keepalives_idle = 30; set tcp_keepalives_interval = 10")
    await db.execute("set tcp_keepalives_count = 3")
    try:
        async with db.transaction():
            # A daemon that has just been killed takes a moment to let go.
            await db.execute("set local lock_timeout = '1s'")
            await db.execute("select pg_advisory_lock($1)", _LOCK)
    except asyncpg.LockNotAvailableError:
        raise HelixError(_HELD) from None


async def sign(db: Connection, home: str) -> None:
    if not await db.fetchval(
        """insert into holder (home) values ($1)
           on conflict (only_row) do update set home = $1
           where holder.home = $1 or now() > pg_postmaster_start_time() + $2 * interval '1 second'
           returning true""",
        home,
        _RESERVED_SECONDS,
    ):
        raise HelixError(f"{_HELD} (if it has gone, try again in {_RESERVED_SECONDS} seconds)")


async def check(db: Connection, seconds: float) -> None:
    await db.execute("select", timeout=seconds)


async def sign_off(db: Connection) -> None:
    await db.execute("delete from holder", timeout=2)
