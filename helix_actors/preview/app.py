"""A commit's app, running in a jail with no network, on its workspace's machine."""

import json
import os
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import trio

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.machines.relay import Streams
from helix_actors.machines.site import Site
from helix_actors.preview.namespace import Namespace, entered
from helix_actors.terminal.jail import Command
from helix_actors.work.yard import INSTALL_SECONDS, InstallFailed, open_yard
from protocols.work.checks import legible
from protocols.work.reports import Stack
from protocols.workspace import Workspace

_PORT = 3000
"""Each jail has a loopback of its own, so all can have the same."""
_LOOPBACKS = ("127.0.0.1", "::1")
_LONGEST_START, _RETRY_SECONDS = 120, 0.02


class App(Streams):
    """What fails says why on one line. The end of the app's output follows."""

    def __init__(self, line: str, installed: str) -> None:
        super().__init__()
        self._line, self._installed = line, installed
        self._network: Namespace | None = None
        self._ended = trio.Event()
        self._status, self._output = 0, ""

    async def installed(self) -> str:
        return self._installed

    async def connect(self) -> int | None:
        """None if it is not listening."""
        for host in _LOOPBACKS:
            with suppress(OSError, trio.ClosedResourceError):
                if self._network:
                    return self._keep(await self._network.connect((host, _PORT)))
        return None

    async def watch(self) -> None:
        """Raise once it has exited."""
        await self._ended.wait()
        raise HelixError(f"`{self._line}` exited with status {self._status}\n{self._output}")

    async def _follow(self, jail: processes.Process) -> None:
        self._status, output = await processes.follow(jail)
        self._output = legible(output)
        self._ended.set()

    async def _come_up(self, jail: processes.Process, seconds: float) -> None:
        with trio.move_on_after(seconds):
            while (number := await self.connect()) is None:
                if self._ended.is_set():
                    await self.watch()
                await trio.sleep(_RETRY_SECONDS)
            return await self.close(number)
        os.kill(jail.pid, signal.SIGKILL)
        await self._ended.wait()
        raise HelixError(
            f"`{self._line}` did not listen on $PORT within {seconds:g} seconds\n{self._output}"
        )


@asynccontextmanager
async def run(
    site: Site, workspace: Workspace, commit: str, stack: Stack, lifetime: float
) -> AsyncIterator[App]:
    """It is listening."""
    assert stack.run
    async with open_yard(site, workspace, commit) as yard, AsyncExitStack() as held:
        try:
            app = App(stack.run, await yard.install(stack))
        except InstallFailed as failure:
            raise HelixError(f"{failure.summary}\n{failure.output}") from None
        if stack.build and (ran := await yard.run(stack.build, INSTALL_SECONDS)).problem:
            raise HelixError(f"`{stack.build}` {ran.problem}\n{ran.output}")
        command = yard.command(f"exec >&2\n{stack.run}", {"PORT": str(_PORT)})
        jail, first = await held.enter_async_context(_jailed(command))
        with suppress(FileNotFoundError, ProcessLookupError):  # it has exited, and will say why
            app._network = await held.enter_async_context(entered(first))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(app._follow, jail)
            await app._come_up(jail, min(lifetime, _LONGEST_START))
            yield app
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def _jailed(command: Command) -> AsyncIterator[tuple[processes.Process, int]]:
    """Bubblewrap, and the id of the first process in its jail, which is the last to end."""
    bubblewrap, *options = command.argv
    reading, writing = os.pipe()
    async with trio.lowlevel.FdStream(reading) as pipe:
        with os.fdopen(writing, "wb"):
            argv = [bubblewrap, "--info-fd", str(writing), *options]
            jail = processes.start(argv, command.env, keeping=[writing])
        async with processes.reaped(jail):
            with trio.CancelScope(shield=True):  # killed this early, it would leave that process
                info = b"".join([piece async for piece in pipe])
            if not info:
                raise HelixError(
                    f"the jail did not start\n{legible((await processes.follow(jail))[1])}"
                )
            with os.fdopen(os.pidfd_open(first := json.loads(info)["child-pid"])) as handle:
                try:
                    yield jail, first
                finally:
                    with suppress(ProcessLookupError):
                        signal.pidfd_send_signal(handle.fileno(), signal.SIGKILL)
                    with trio.move_on_after(processes.STOP_SECONDS, shield=True):
                        await trio.lowlevel.wait_readable(handle)
