"""A process on a pseudo-terminal that is always reaped."""

import os
import signal
import subprocess
import termios
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from helix_actors.machines.site import Site
from helix_actors.processes import exit_status
from helix_actors.terminal.jail import Command
from helix_actors.terminal.program import Program
from protocols.screen import COLUMNS, ROWS

_REAP_SECONDS = 5
_MOST_OUTPUT = 64 * 1024


class Process:
    def __init__(self, command: Command) -> None:
        ours, theirs = os.openpty()
        self._stream = trio.lowlevel.FdStream(ours)
        with os.fdopen(theirs) as terminal:
            termios.tcsetwinsize(terminal, (ROWS, COLUMNS))
            # From this thread: a jail dies with the thread that started it, and others retire.
            # To take the terminal in Python would need a true fork, which stalls the whole daemon.
            self._child = subprocess.Popen(
                ["setsid", "--ctty", *command.argv],
                cwd=command.cwd,
                env=command.env,
                stdin=terminal,
                stdout=terminal,
                stderr=terminal,
            )
        self._pid = self._child.pid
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
        os.kill(self._pid, signal.SIGKILL)  # it may have no group yet
        with suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGKILL)
        with trio.move_on_after(_REAP_SECONDS, shield=True):
            await self.wait()
            while await self.read():  # until the jail's other processes have gone too
                pass
        self._stream.close()
        self._child.poll()


@asynccontextmanager
async def open_process(_: Site, command: Command) -> AsyncIterator[Process]:
    process = Process(command)
    try:
        yield process
    finally:
        await process.kill()
