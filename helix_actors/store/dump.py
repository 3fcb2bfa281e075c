"""Copying both schemas out and in. The catalog says which tables there are."""

from collections.abc import AsyncIterator, Callable
from pathlib import Path

import asyncpg
from pydantic import BaseModel, PositiveInt

from helix_actors.errors import HelixError
from helix_actors.store import hold, schema
from helix_actors.store.database import Connection

_SCHEMAS = ["helix", "helix_chat"]
_CHUNK = 256 * 1024
_COPY_SECONDS = 24 * 3600  # in place of a query's limit, which a large table would exceed
_SETTINGS = """set local datestyle = iso; set local intervalstyle = postgres;
               set local extra_float_digits = 3; set local enable_seqscan = on"""


class Contents(BaseModel, frozen=True):
    schema_version: PositiveInt
    tables: dict[str, list[str]]
    """Each table's columns, in the order of its rows' fields."""
    sequences: dict[str, int]


async def save(db: Connection, write: Callable[[str, bytes], None]) -> Contents:
    """Hand each table's rows to `write`, in pieces, all as of one moment."""
    async with db.transaction(isolation="repeatable_read", readonly=True):
        await db.execute(_SETTINGS)
        if not (tables := await _tables(db)):
            raise HelixError("the database is empty, so there is nothing to back up")
        version = await schema.version(db)
        schema.refuse_newer(version, "the database")
        for table, columns in tables.items():

            async def output(rows: bytes, table: str = table) -> None:
                write(table, rows)

            place, name = _place(table)
            await db.copy_from_table(
                name, schema_name=place, columns=columns, output=output, timeout=_COPY_SECONDS
            )
        # Sequences ignore the snapshot. Read last, they are past every row.
        sequences = await db.fetch(
            """select sequencename, last_value from pg_sequences
               where schemaname = 'helix' and last_value is not null"""
        )
    return Contents(schema_version=version, tables=tables, sequences=dict(map(tuple, sequences)))


async def load(
    db: Connection, contents: Contents, directory: Path, before_commit: Callable[[], None]
) -> None:
    """Fill an empty database from a file for each table, and migrate it. All, or nothing."""
    await hold.lock(db)
    async with db.transaction():
        await db.execute(_SETTINGS)
        if await _tables(db):
            raise HelixError(
                "the database is not empty; restore into a new one, before `helix init`"
            )
        await schema.migrate(db, contents.schema_version)
        if contents.tables.keys() != (await _tables(db)).keys():
            raise HelixError("the backup's tables are not those of its schema; use another backup")
        try:
            await _fill(db, contents, directory)
        except (
            asyncpg.DataError,
            asyncpg.IntegrityConstraintViolationError,
            asyncpg.UndefinedColumnError,
            asyncpg.UndefinedTableError,
        ) as error:
            why = str(error).partition("\n")[0]
            raise HelixError(f"the backup's rows do not fit ({why}); use another backup") from None
        await schema.migrate(db)
        # These may have been posted since, so the outbox must look before it sends.
        await db.execute("update outbox set sends = 1 where sends = 0 and settled_at is null")
        await db.execute("update chores set starts = starts + 1")  # or carried out since
        before_commit()


async def _fill(db: Connection, contents: Contents, directory: Path) -> None:
    # Without foreign keys, any order of tables will do. Adding them again checks every row.
    keys = await db.fetch(
        """select format('alter table %s drop constraint %I', conrelid::regclass, conname),
                  format('alter table %s add constraint %I %s',
                         conrelid::regclass, conname, pg_get_constraintdef(oid))
           from pg_constraint where contype = 'f' and connamespace::regnamespace::text = any($1)""",
        _SCHEMAS,
    )
    for drop, _ in keys:
        await db.execute(drop)
    for table, columns in contents.tables.items():
        place, bare = _place(table)
        name = await db.fetchval("select format('%I.%I', $1::text, $2::text)", place, bare)
        # A migration may have put rows there, and a trigger's work is in the backup already.
        await db.execute(f"truncate {name}; alter table {name} disable trigger user")
        rows = _chunks(directory / table)
        await db.copy_to_table(
            bare, schema_name=place, columns=columns, source=rows, timeout=_COPY_SECONDS
        )
        await db.execute(f"alter table {name} enable trigger user")
    for _, add in keys:
        await db.execute(add, timeout=_COPY_SECONDS)
    for sequence, value in contents.sequences.items():
        await db.execute("select setval(format('helix.%I', $1::text), $2)", sequence, value)


async def _tables(db: Connection) -> dict[str, list[str]]:
    """All but `holder`, which is about a running daemon. Those of `helix` go by bare names."""
    rows = await db.fetch(
        """select concat_ws('.', nullif(nspname, 'helix'), relname) as name,
                  array_agg(attname::text order by attnum)
           from pg_class join pg_attribute on attrelid = pg_class.oid
           join pg_namespace on pg_namespace.oid = relnamespace
           where nspname = any($1) and relkind = 'r' and relname <> 'holder'
           and attnum > 0 and not attisdropped and attgenerated = ''
           group by name order by name""",
        _SCHEMAS,
    )
    return dict(map(tuple, rows))


def _place(table: str) -> tuple[str, str]:
    place, _, name = table.rpartition(".")
    return place or "helix", name


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk
