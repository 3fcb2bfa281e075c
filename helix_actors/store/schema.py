"""Numbered migrations, applied in order and each exactly once."""

from importlib.resources import files

from helix_actors.errors import HelixError
from helix_actors.store.database import Connection

_MIGRATION_LOCK = 0x68656C6978_01


def migrations() -> list[str]:
    """The scripts in order. The schema's version is the number that have been applied."""
    scripts = (files(__package__) / "migrations").iterdir()
    return [script.read_text("utf-8") for script in sorted(scripts, key=lambda s: s.name)]


async def migrate(db: Connection, target: int | None = None) -> None:
    scripts = migrations()
    async with db.transaction():
        await db.execute("select pg_advisory_xact_lock($1)", _MIGRATION_LOCK)
        applied = await version(db)
        refuse_newer(applied, "the database")
        for number, script in enumerate(scripts[applied:target], start=applied + 1):
            await db.execute(script)
            await db.execute("insert into migrations (version) values ($1)", number)


async def version(db: Connection) -> int:
    if await db.fetchval("select to_regnamespace('helix') is null"):
        await db.execute("create schema helix")
    if await db.fetchval("select to_regclass('helix.migrations') is null"):
        await db.execute(
            """create table migrations (
                   version integer primary key, applied_at timestamptz not null default now())"""
        )
    return int(await db.fetchval("select coalesce(max(version), 0) from migrations"))


def refuse_newer(found: int, what: str) -> None:
    if found > (known := len(migrations())):
        raise HelixError(
            f"{what} is from a newer Helix (schema {found}; this one knows {known}); upgrade Helix"
        )
