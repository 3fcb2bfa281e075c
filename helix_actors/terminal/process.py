"""A process on a pseudo-terminal that is always reaped."""

import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio
from ptyprocess import PtyProcess

from helix_actors.processes import exit_status
from helix_actors.terminal.jail import Command
from protocols.screen import COLUMNS, ROWS

_REAP_SECONDS = 5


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
        self.pid: int = self._pty.pid
        self._stream = trio.lowlevel.FdStream(os.dup(self._pty.fd))
        self._writing = trio.StrictFIFOLock()

    async def read(self) -> bytes:
        """The next output, or nothing once no process holds the terminal."""
        try:
            return await self._stream.receive_some()
        except trio.BrokenResourceError:
            return b""

    async def write(self, keys: bytes) -> None:
        async with self._writing:
            with suppress(trio.BrokenResourceError):  # the reader reports the program's end
                await self._stream.send_all(keys)

    async def wait(self) -> int:
        return await exit_status(self.pid)

    async def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        with trio.move_on_after(_REAP_SECONDS, shield=True):
            await self.wait()
            while await self.read():  # until the jail's other processes have gone too
                pass
        self._stream.close()
        self._pty.close()


@asynccontextmanager
async def open_process(command: Command) -> AsyncIterator[Process]:
    process = Process(command)
    try:
        yield process
    finally:
        await process.kill()
