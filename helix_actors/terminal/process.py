"""A process on a pseudo-terminal that is always reaped."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio
from ptyprocess import PtyProcess

from helix_actors.machines.site import Site
from helix_actors.processes import exit_status
from helix_actors.terminal.jail import Command
from helix_actors.terminal.program import Program
from protocols.screen import COLUMNS, ROWS

_REAP_SECONDS = 5
_MOST_OUTPUT = 64 * 1024


class Process:
    def __init__(self, command: Command) -> None:
        # From this thread: a jail dies with the thread that started it, and trio's others retire.
        self._pty = PtyProcess.spawn(
            list(command.argv),
            cwd=str(command.cwd),
            env=dict(command.env),
            dimensions=(ROWS, COLUMNS),
        )
        self._pty.delayafterclose = 0
        self._pid: int = self._pty.pid
        self._stream = trio.lowlevel.FdStream(os.dup(self._pty.fd))
        self._writing = trio.StrictFIFOLock()

    async def pid(self) -> int:
        return self._pid

    async def has_commands_running(self, program: Program) -> bool:
        return program.has_commands_running(self._pid)

    async def read(self) -> bytes:
        """The next output, or nothing once no process holds the terminal."""
        try:
            output = await self._stream.receive_some()
        except trio.BrokenResourceError:
            return b""
        with suppress(OSError):  # a terminal gives 4 KiB at a time, and a read may cross an ocean
            while len(output) < _MOST_OUTPUT and (more := os.read(self._stream.fileno(), 4096)):
                output += more
        return output

    async def write(self, keys: bytes) -> None:
        async with self._writing:
            with suppress(trio.BrokenResourceError):  # the reader reports the program's end
                await self._stream.send_all(keys)

    async def wait(self) -> int:
        return await exit_status(self._pid)

    async def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGKILL)
        with trio.move_on_after(_REAP_SECONDS, shield=True):
            await self.wait()
            while await self.read():  # until the jail's other processes have gone too
                pass
        self._stream.close()
        self._pty.close()


@asynccontextmanager
async def open_process(_: Site, command: Command) -> AsyncIterator[Process]:
    process = Process(command)
    try:
        yield process
    finally:
        await process.kill()
