"""A PostgreSQL server that no daemon runs, and that Helix knows only by its address."""

import subprocess
import tempfile
import threading
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from pathlib import Path

import trio

from helix_actors.store import embedded
from helix_actors.store.database import Database


class Server:
    def __init__(self, directory):
        self.directory = directory

    def start(self):
        ready, self._stop = threading.Event(), threading.Event()

        async def run():
            async with embedded.run_postgres(self.directory):
                ready.set()
                await trio.to_thread.run_sync(self._stop.wait)

        self._thread = threading.Thread(target=trio.run, args=[run], daemon=True)
        self._thread.start()
        assert ready.wait(60)

    def stop(self):
        self._stop.set()
        self._thread.join()


@cache
def _empty_cluster():
    directory = tempfile.TemporaryDirectory()
    (server := Server(Path(directory.name))).start()
    server.stop()
    return directory


def skip_initdb(directory):
    """A copy of what it makes takes a tenth of the time."""
    if not directory.exists():
        subprocess.run(["cp", "-a", _empty_cluster().name, directory], check=True)


@asynccontextmanager
async def new_database(directory):
    """Open, and not yet migrated."""
    db = Database()
    skip_initdb(directory)
    async with embedded.run_postgres(directory):
        with embedded.address_of(directory) as address, db.opened(address):
            yield db


@contextmanager
def external_server(directory):
    server = Server(directory)
    server.start()
    try:
        with embedded.address_of(directory) as address:
            server.url = address.url
            yield server
    finally:
        server.stop()
