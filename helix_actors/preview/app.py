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
_RETRY_SECONDS = 0.02


class App(Streams):
    """What fails says why on one line. The end of the app's output follows."""

    def __init__(
        self, line: str, installed: str, jail: processes.Process, network: Namespace
    ) -> None:
        super().__init__()
        self._line, self._installed, self._jail, self._network = line, installed, jail, network
        self._ended = trio.Event()
        self._status, self._output = 0, ""

    async def installed(self) -> str:
        return self._installed

    async def connect(self) -> int | None:
        """None if it is not listening."""
        for host in _LOOPBACKS:
            with suppress(OSError, trio.ClosedResourceError):
                return self._keep(await self._network.connect((host, _PORT)))
        return None

    async def watch(self) -> None:
        """Raise once it has exited."""
        await self._ended.wait()
        raise HelixError(f"`{self._line}` exited with status {self._status}\n{self._output}")

    async def _follow(self) -> None:
        self._status, output = await processes.follow(self._jail)
        self._output = legible(output)
        self._ended.set()

    async def _come_up(self, seconds: float) -> None:
        with trio.move_on_after(seconds):
            while (number := await self.connect()) is None:
                if self._ended.is_set():
                    await self.watch()
                await trio.sleep(_RETRY_SECONDS)
            return await self.close(number)
        os.kill(self._jail.pid, signal.SIGKILL)
        await self._ended.wait()
        raise HelixError(
            f"`{self._line}` did not listen on $PORT within {seconds:g} seconds\n{self._output}"
        )


@asynccontextmanager
async def run(
    site: Site, workspace: Workspace, commit: str, stack: Stack, seconds_to_listen: float
) -> AsyncIterator[App]:
    assert stack.run
    async with open_yard(site, workspace, commit) as yard:
        try:
            installed = await yard.install(stack)
        except InstallFailed as failure:
            raise HelixError(
                f"`{stack.install}` {failure.ran.problem}\n{failure.ran.output}"
            ) from None
        if stack.build and (ran := await yard.run(stack.build, INSTALL_SECONDS)).problem:
            raise HelixError(f"`{stack.build}` {ran.problem}\n{ran.output}")
        command = yard.command(f"exec >&2\n{stack.run}", {"PORT": str(_PORT)})
        async with _jailed(command) as (jail, network), trio.open_nursery() as nursery:
            app = App(stack.run, installed, jail, network)
            nursery.start_soon(app._follow)
            await app._come_up(seconds_to_listen)
            yield app
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def _jailed(command: Command) -> AsyncIterator[tuple[processes.Process, Namespace]]:
    bubblewrap, *options = command.argv
    reading, writing = os.pipe()
    async with trio.lowlevel.FdStream(reading) as pipe, AsyncExitStack() as held:
        with os.fdopen(writing, "wb"):
            argv = [bubblewrap, "--info-fd", str(writing), *options]
            jail = processes.start(argv, command.env, keeping=[writing])
        await held.enter_async_context(processes.reaped(jail))
        with trio.CancelScope(shield=True):  # killed this early, it would leave its first process
            info = b"".join([piece async for piece in pipe])
        try:
            handle = held.enter_context(
                os.fdopen(os.pidfd_open(pid := json.loads(info)["child-pid"]))
            )
            held.push_async_callback(_end_all, handle.fileno())
            network = await held.enter_async_context(entered(pid))
        except (ValueError, ProcessLookupError, FileNotFoundError):
            status, output = await processes.follow(jail)
            raise HelixError(f"it exited at once with status {status}\n{legible(output)}") from None
        yield jail, network


async def _end_all(first: int) -> None:
    """The first process in a jail takes all the others with it, and is the last to go."""
    with suppress(ProcessLookupError):
        signal.pidfd_send_signal(first, signal.SIGKILL)
    with trio.move_on_after(processes.STOP_SECONDS, shield=True):
        await trio.lowlevel.wait_readable(first)
