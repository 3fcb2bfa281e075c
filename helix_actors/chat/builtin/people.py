"""The built-in chat's users, and how people log in."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta

from helix_actors.chat.builtin.model import Kind, NotFound, User
from helix_actors.chat.interface import ChatRefused
from helix_actors.store.database import Connection

_SESSION_LASTS = timedelta(days=90)


async def everyone(db: Connection) -> list[User]:
    rows = await db.fetch("select name, kind from helix_chat.users where active order by name")
    return [User(name, Kind(kind)) for name, kind in rows]


async def among(db: Connection, names: Collection[str]) -> set[str]:
    rows = await db.fetch(
        "select name from helix_chat.users where name = any($1) and active", list(names)
    )
    return {row["name"] for row in rows}


async def require(db: Connection, names: Collection[str]) -> None:
    if unknown := set(names) - await among(db, names):
        raise NotFound(f"nobody here is called `{min(unknown)}`")


async def listing(db: Connection) -> list[dict[str, object]]:
    rows = await db.fetch(
        """select name, owner, joined from helix_chat.users
           where kind = 'person' and active order by name"""
    )
    return [dict(row) for row in rows]


async def taken_names(db: Connection) -> frozenset[str]:
    """A removed person's too: a seat of that name would be in their private rooms."""
    rows = await db.fetch("select name from helix_chat.users where kind = 'person'")
    return frozenset(row["name"] for row in rows)


def refuse_taken(seats: Collection[str], taken: frozenset[str]) -> None:
    if both := taken.intersection(seats):
        raise ChatRefused(f"a person is already called `{min(both)}`; give the seat another name")


async def enrol_seats(db: Connection, seats: Collection[str]) -> list[str]:
    """Make these the seats. Return those that are new, or back."""
    refuse_taken(seats, await taken_names(db))
    rows = await db.fetch(
        """with gone as (
               update helix_chat.users set active = false
               where kind = 'seat' and active and name <> all($1)
           )
           insert into helix_chat.users as users (name, kind) select unnest($1::text[]), 'seat'
           on conflict (name) do update set active = true where not users.active returning name""",
        list(seats),
    )
    return [row["name"] for row in rows]


async def owner(db: Connection, candidates: list[str]) -> str:
    """The owner's name. The first time, that is the first candidate that nobody has."""
    await db.execute(
        """insert into helix_chat.users (name, kind, owner)
           select unnest($1::text[]), 'person', true on conflict do nothing""",
        candidates,
    )
    return str(await db.fetchval("select name from helix_chat.users where owner"))


async def invite(db: Connection, name: str, lasts: timedelta) -> str:
    """A code that logs this person in once."""
    async with db.transaction():
        kind = await db.fetchval(
            """insert into helix_chat.users as users (name, kind) values ($1, 'person')
               on conflict (name) do update set active = users.active or users.kind = 'person'
               returning kind""",
            name,
        )
        if kind != Kind.PERSON:
            raise ChatRefused(f"a seat is called `{name}`; give the person another name")
        await db.execute("delete from helix_chat.logins where expires_at < now()")
        return await _issue(db, name, "invitation", lasts)


async def log_in(db: Connection, code: str) -> str | None:
    """Spend an invitation on a session's token."""
    async with db.transaction():
        name = await db.fetchval(
            """with spent as (
                   delete from helix_chat.logins
                   where digest = $1 and kind = 'invitation' and expires_at > now() returning name
               )
               update helix_chat.users set joined = true where name = (select name from spent)
               returning name""",
            _digest(code),
        )
        return await _issue(db, name, "session", _SESSION_LASTS) if name else None


async def logged_in(db: Connection, token: str) -> User | None:
    name = await db.fetchval(
        """select name from helix_chat.logins
           where digest = $1 and kind = 'session' and expires_at > now()""",
        _digest(token),
    )
    return User(name, Kind.PERSON) if name else None


async def log_out(db: Connection, token: str) -> None:
    await db.execute("delete from helix_chat.logins where digest = $1", _digest(token))


async def remove(db: Connection, name: str) -> None:
    """End the person's logins and invitations. What they wrote stays, and the owner does."""
    if not await db.fetchval(
        """with ended as (delete from helix_chat.logins where name = $1)
           update helix_chat.users set active = owner, joined = false
           where name = $1 and kind = 'person' and active returning true""",
        name,
    ):
        raise NotFound(f"no person is called `{name}`; see `helix person list`")
    await db.execute(  # a name that has left no trace is free again, for a seat
        """delete from helix_chat.users where name = $1 and not active
           and not exists (select from helix_chat.channels where $1 = any(members))
           and name not in (select author from helix_chat.posts where author = $1
                            union all select uploader from helix_chat.files
                            union all select name from helix_chat.reads)""",
        name,
    )


async def _issue(db: Connection, name: str, kind: str, lasts: timedelta) -> str:
    secret = secrets.token_urlsafe(24)
    await db.execute(
        "insert into helix_chat.logins values ($1, $2, $3, now() + $4)",
        *(_digest(secret), name, kind, lasts),
    )
    return secret


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
