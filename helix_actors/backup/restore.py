"""`helix restore`. Nothing takes its place until the whole archive has been read and checked."""

import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, nullcontext
from pathlib import Path

import trio

from helix_actors.backup import layout
from helix_actors.backup.layout import Manifest
from helix_actors.backup.shelves import place_shelves
from helix_actors.backup.unpack import unpack
from helix_actors.config import DatabaseConfig, load_config, parse_config
from helix_actors.errors import HelixError
from helix_actors.home import Home, read_text, write_private
from helix_actors.store import access, dump, embedded
from helix_actors.store.database import Session
from helix_actors.terminal.profile import remove


def restore(home: Home, file: Path) -> None:
    with home.claimed():
        for tree in (home.state / name for name in layout.TREES):
            if tree.exists() and any(tree.iterdir()):
                raise HelixError(f"{tree} is not empty; restore into a new home")
        staging = home.state / "restoring"
        remove(staging)  # left by a restore that was killed
        staging.mkdir(mode=0o700)
        try:
            _install(home, _unpack(file, staging), staging)
        finally:
            remove(staging)


def _unpack(file: Path, staging: Path) -> Manifest:
    try:
        return unpack(file, staging)
    except OSError as error:
        raise HelixError(f"cannot unpack {file}: {error.strerror}; check it and the disk") from None


def _install(home: Home, manifest: Manifest, staging: Path) -> None:
    settings = read_text(staging / layout.CONFIG, "the backup's configuration")
    is_configured = home.config_file.exists()
    config = load_config(home) if is_configured else parse_config(settings, Path(layout.CONFIG))
    with ExitStack() as undo:
        if not home.postgres.exists():
            undo.callback(remove, home.postgres)

        def place_files() -> None:
            for tree in layout.TREES:
                (staging / tree).replace(home.state / tree)
                undo.callback(remove, home.state / tree)
            for path in place_shelves(staging, home):
                undo.callback(remove, path)
            if not is_configured:
                write_private(home.config_file, settings)
                undo.callback(remove, home.config_file)
            os.sync()  # the rows that point into these files are about to be durable

        async def fill_database() -> None:
            async with _session(home, config.database) as session:
                await session.run(dump.load, manifest, staging / layout.TABLES, place_files)
                undo.pop_all()

        trio.run(fill_database)


@asynccontextmanager
async def _session(home: Home, config: DatabaseConfig) -> AsyncIterator[Session]:
    """Like a visit with no daemon, but for a home that is claimed already."""
    server = nullcontext() if config.url else embedded.run_postgres(home.postgres)
    async with server, access.visiting(home, config) as session:
        yield session
