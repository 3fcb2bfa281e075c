"""Running a server's command where its workspace is, in a jail of its own."""

import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO

import trio
from trio.lowlevel import FdStream

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.mcp.installation import installation_of
from helix_actors.terminal.jail import Command
from helix_actors.terminal.profile import make_enterable
from protocols.mcp import WORKDIR, McpServer
from protocols.vendor import Launch
from protocols.workspace import Berth

_LAST_WORDS_BYTES = 16 * 1024
_LOG_PAUSE_SECONDS = 0.01


class Pipe:
    def __init__(self, to_server: FdStream, from_server: FdStream) -> None:
        self._to_server, self._from_server = to_server, from_server
        self._log = bytearray()
        self._log_ended = trio.Event()

    async def read(self) -> bytes:
        """Empty once the server has ended."""
        return await self._from_server.receive_some()

    async def write(self, data: bytes) -> None:
        with suppress(trio.BrokenResourceError):  # `read` reports its end
            await self._to_server.send_all(data)

    async def last_words(self) -> bytes:
        with trio.move_on_after(1):
            await self._log_ended.wait()
        return bytes(self._log)

    async def _keep(self, log: FdStream) -> None:
        async for output in log:
            self._log += output
            del self._log[:-_LAST_WORDS_BYTES]
            await trio.sleep(_LOG_PAUSE_SECONDS)  # a flood slows the server, and not Helix
        self._log_ended.set()


@asynccontextmanager
async def stdio(site: Site, berth: Berth, server: McpServer) -> AsyncIterator[Pipe]:
    command = _command(site, berth, server)
    child = processes.start(
        command.argv, command.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    async with (
        processes.reaped(child),
        _stream(child.stdin) as to_server,
        _stream(child.stdout) as from_server,
        _stream(child.stderr) as log,
        trio.open_nursery() as nursery,
    ):
        pipe = Pipe(to_server, from_server)
        nursery.start_soon(pipe._keep, log)
        yield pipe
        nursery.cancel_scope.cancel()


def _command(site: Site, berth: Berth, server: McpServer) -> Command:
    """It starts in its own home. In the seat's directory, npx or Python would run a seat's code."""
    if site.jail.problem:
        raise HelixError(f"it cannot be confined: {site.jail.problem}")
    folder = site.folder(berth)
    home, workdir = folder.path / "mcp" / server.name, folder.workdir
    make_enterable(workdir)
    launch = Launch(
        args=[word.replace(WORKDIR, str(workdir)) for word in server.args],
        env={name: value.replace(WORKDIR, str(workdir)) for name, value in server.env.items()},
    )
    writable, readable = ([workdir], []) if server.writes else ([], [workdir])
    program = installation_of(server)
    return site.jail.confine(program, launch, home, home, writable, [*readable, *folder.borrowed])


def _stream(file: IO[bytes] | None) -> FdStream:
    assert file
    return FdStream(os.dup(file.fileno()))
