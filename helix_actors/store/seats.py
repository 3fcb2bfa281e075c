"""What operators have decided about a seat. It outlasts every restart."""

from attrs import frozen

from helix_actors.store.database import Connection


@frozen
class Overrides:
    stopped: bool = False
    account: str | None = None
    instead_of: str | None = None


async def overrides(db: Connection, seat: str) -> Overrides:
    row = await db.fetchrow("select stopped, account, instead_of from seats where name = $1", seat)
    return Overrides(*row) if row else Overrides()


async def set_stopped(db: Connection, seat: str, stopped: bool) -> None:
    await db.execute(
        """insert into seats (name, stopped) values ($1, $2)
           on conflict (name) do update set stopped = $2""",
        *(seat, stopped),
    )


async def switch(db: Connection, seat: str, account: str, instead_of: str) -> None:
    await db.execute(
        """insert into seats (name, account, instead_of) values ($1, $2, $3)
           on conflict (name) do update set account = $2, instead_of = $3""",
        *(seat, account, instead_of),
    )
