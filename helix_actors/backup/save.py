"""`helix backup`."""

import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import IO

import trio

from helix_actors.backup import layout
from helix_actors.backup.masking import Mask, is_git_object, shareable_config
from helix_actors.backup.pack import Packer, packing
from helix_actors.backup.shelves import add_shelves
from helix_actors.backup.walk import walk
from helix_actors.config import Config, config_text, load_config
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.store import access, dump


def back_up(home: Home, file: Path, left_out: Callable[[str], None]) -> None:
    config = load_config(home)
    if file.exists() and not file.is_file():
        raise HelixError(f"{file} is not a regular file; name the archive itself")
    if not (config.database.url or home.postgres.exists()):
        raise HelixError(f"{home.state} has no database, so there is nothing to back up")
    credentials = Credentials(home)
    credentials.learn_all(config)  # one that cannot be read is an error: it could not be kept out
    try:
        with packing(file) as packer:
            # The database comes first, so that every offset in it lies within its transcript.
            _add_database(packer, home, config, credentials.known, file)
            credentials.learn_all(config)  # a login may have been refreshed
            add_shelves(packer, home, Mask(credentials.known))
            _add_files(packer, home, Mask(credentials.known), left_out)
    except OSError as error:
        raise _unwritable(file, error) from None


def _add_database(
    packer: Packer, home: Home, config: Config, secrets: frozenset[str], file: Path
) -> None:
    """A member's size precedes it, so the tables wait in nameless files beside the archive."""
    with ExitStack() as stack:
        spools: dict[str, IO[bytes]] = {}

        def spool(table: str) -> IO[bytes]:
            if table not in spools:
                spools[table] = stack.enter_context(tempfile.TemporaryFile(dir=file.parent))
            return spools[table]

        def write(table: str, rows: bytes) -> None:
            try:
                spool(table).write(rows)
            except OSError as error:  # or it would pass for PostgreSQL's
                raise _unwritable(file, error) from None

        contents = trio.run(_snapshot, home, config, write)
        manifest = layout.Manifest(format=layout.FORMAT, **dict(contents))
        packer.add_text(layout.MANIFEST, manifest.model_dump_json(indent=2))
        settings = config_text(home)
        packer.add_text(layout.CONFIG, shareable_config(settings, Mask(secrets)))
        mask = Mask(s for s in secrets if not s.isdigit())  # digits could be part of an id or time
        for table in contents.tables:
            (rows := spool(table)).flush()
            packer.add(f"{layout.TABLES}/{table}", rows.fileno(), os.fstat(rows.fileno()), mask)


async def _snapshot(
    home: Home, config: Config, write: Callable[[str, bytes], None]
) -> dump.Contents:
    async with access.visiting(home, config.database) as session:
        return await session.run(dump.save, write)


def _add_files(packer: Packer, home: Home, mask: Mask, left_out: Callable[[str], None]) -> None:
    def named(path: PurePath) -> str:
        own = [os.fsdecode(mask(os.fsencode(part))) for part in path.parts[3:]]
        return "/".join([*path.parts[:3], *own])

    for tree in layout.TREES:
        for found in walk(home.state / tree, lambda path: left_out(named(path))):
            fitting = Mask(()) if is_git_object(found.name) else mask
            packer.add(named(found.name), found.descriptor, found.status, fitting)


def _unwritable(file: Path, error: OSError) -> HelixError:
    return HelixError(f"cannot write {file}: {error.strerror}; check its directory and the disk")
