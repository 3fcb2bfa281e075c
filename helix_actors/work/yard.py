"""A throw-away checkout of one commit, in which the project's own commands run confined.

Installed dependencies are cached. An install sees only the files whose hash names its entry, and
each yard gets a copy, so nothing else in a commit can change what another commit is given.
"""

import hashlib
import os
import secrets
import signal
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from enum import StrEnum
from pathlib import Path

import trio
from attrs import evolve, frozen

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Command
from helix_actors.terminal.profile import make_usable
from helix_actors.work.analyzer import Entry, entries
from helix_actors.work.toolchain import Toolchain, lend_registries
from helix_actors.workspaces.git import locked, locked_if_free
from helix_actors.workspaces.store import Store, discard
from protocols.work.checks import Ran, last_words, legible
from protocols.work.reports import Stack
from protocols.work.stacks.tree import is_within
from protocols.workspace import Workspace

KEPT_SECONDS = 7 * 24 * 3600
INSTALL_SECONDS = 900
MOST_OUTPUT = 64 * 1024 * 1024

_OUTPUT_KEPT = 16 * 1024
_WHOLE = "whole"
"""Written into a cache entry last."""
# The same in every yard, because what is installed remembers where it is.
_FILES, _HOME, _TMP, _PROGRAMS = "/yard/files", "/yard/home", "/yard/tmp", "/yard/bin"
_ENVIRONMENT = {
    "PATH": f"{_HOME}/venv/bin:{_PROGRAMS}:/usr/local/bin:/usr/bin:/bin",
    "HOME": _HOME,
    "TMPDIR": _TMP,
    "LANG": "C.UTF-8",
    "CI": "true",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
    "VIRTUAL_ENV": f"{_HOME}/venv",
    "UV_PROJECT_ENVIRONMENT": f"{_HOME}/venv",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    "NPM_CONFIG_AUDIT": "false",
    "NPM_CONFIG_FUND": "false",
}
_FOR_INSTALLING = {"XDG_CACHE_HOME": f"{_TMP}/cache", "NPM_CONFIG_CACHE": f"{_TMP}/npm"}


class Installed(StrEnum):
    NOTHING = "nothing to install"
    INSTALLED = "installed"
    REUSED = "reused"


class InstallFailed(HelixError):
    def __init__(self, line: str, ran: Ran) -> None:
        self.ran = ran
        super().__init__(f"`{line}` {ran.problem}: {last_words(ran)}")


@frozen
class Yard:
    _site: Site
    _workspace: Workspace
    _entries: Mapping[str, Entry]
    _tools: Toolchain
    path: Path
    """Not itself in the jail, and removed with the yard."""

    @property
    def files(self) -> Path:
        return self.path / "files"

    async def install(self, stack: Stack) -> Installed:
        if not stack.install:
            return Installed.NOTHING
        places = set(stack.locks) or {"."}
        seen = {path: entry for path, entry in self._entries.items() if is_within(path, places)}
        key = hashlib.sha256(repr((stack.install, self._tools.version, seen)).encode()).hexdigest()
        cached = self._site.directory_of(self._workspace) / "installs" / key[:2] / key
        async with locked(cached.parent):
            if not (is_reused := _is_fresh(cached)):
                await evolve(self, entries=seen, path=cached)._fill(stack.install)
            # In the jail, since either side may have links that lead anywhere.
            copying = "cd /yard/cached && cp -a --remove-destination --reflink=auto files home .."
            shown = "--ro-bind", str(cached), "/yard/cached"
            ran = await _run(self._command(copying, {}, mounts=shown), INSTALL_SECONDS)
        if ran.problem:
            raise InstallFailed("cp", ran)
        if stack.setup:  # a script that wants the network fails, and most projects do without it
            await self.run(stack.setup, INSTALL_SECONDS)
        return Installed.REUSED if is_reused else Installed.INSTALLED

    async def run(self, line: str, seconds: float) -> Ran:
        return await _run(self.command(line, {}), seconds)

    def command(
        self,
        line: str,
        env: Mapping[str, str],
        *,
        readable: Sequence[Path] = (),
        writable: Sequence[Path] = (),
    ) -> Command:
        """For `processes.start`. It has a loopback of its own, and no other network."""
        mounts = [word for path in writable for word in ("--bind", str(path), str(path))]
        return self._command(line, env, readable, mounts)

    def _command(
        self,
        line: str,
        env: Mapping[str, str],
        readable: Sequence[Path] = (),
        mounts: Sequence[str] = (),
        *,
        network: bool = False,
    ) -> Command:
        own = {inside: self.path / Path(inside).name for inside in (_FILES, _HOME, _TMP)}
        for path in own.values():
            make_usable(path)
        argv = self._site.jail.bare(own, [*self._tools.files, *readable], network=network)
        for name, program in self._tools.programs.items():
            argv += ["--symlink", str(program), f"{_PROGRAMS}/{name}"]
        argv += [*mounts, "--chdir", _FILES, "--", "/bin/sh", "-c", line]
        return Command(argv, {**_ENVIRONMENT, **self._tools.env, **env}, self.files)

    async def _lay_out(self) -> None:
        make_usable(self.files)
        git = Store(self._site, self._workspace).git
        git = evolve(git, env={**git.env, "GIT_INDEX_FILE": str(self.path / "index")})
        listing = "".join(f"{' '.join(entry)}\t{path}\0" for path, entry in self._entries.items())
        await git(
            "update-index", "-z", "--index-info", given=listing.encode(errors="surrogateescape")
        )
        await git(f"--work-tree={self.files}", "checkout-index", "--all")

    async def _fill(self, line: str) -> None:
        """Make this yard a cache entry."""
        await _remove(self.path)
        try:
            await self._lay_out()
            make_usable(self.path / "home")
            env, certificates = lend_registries(self.path / "home")
            command = self._command(line, env | _FOR_INSTALLING, certificates, network=True)
            if (ran := await _run(command, INSTALL_SECONDS)).problem:
                raise InstallFailed(line, ran)
            await _remove(self.path / "tmp")
            (self.path / _WHOLE).touch()
        except BaseException:
            await _remove(self.path)
            raise


@asynccontextmanager
async def open_yard(site: Site, workspace: Workspace, commit: str) -> AsyncIterator[Yard]:
    if not site.jail.bubblewrap:
        raise HelixError(f"a project's commands run only when confined, but {site.jail.problem}")
    await sweep(site)
    listed = await entries(Store(site, workspace), commit)
    path = site.directory_of(workspace) / "yards" / secrets.token_hex(8)
    async with AsyncExitStack() as stack:
        async with locked(path.parent):  # or a sweep might find it before it is held
            await stack.enter_async_context(locked(path))
        stack.push_async_callback(_remove, path)
        yard = Yard(site, workspace, listed, Toolchain.find(), path)
        await yard._lay_out()
        yield yard


async def sweep(site: Site) -> None:
    """Remove the yards that a crash has left, and the installs that are unfinished or too old."""
    for yards in site.home.workspaces.glob("*/yards"):
        with locked_if_free(yards) as may_look:
            for path in yards.glob("*") if may_look else ():
                with locked_if_free(path) as is_left:
                    if is_left:
                        await _remove(path)
    for shelf in site.home.workspaces.glob("*/installs/*"):
        with locked_if_free(shelf) as may_look:
            for path in shelf.glob("*") if may_look else ():
                if not _is_fresh(path):
                    await _remove(path)


def _is_fresh(cached: Path) -> bool:
    stamp = cached / _WHOLE
    return stamp.exists() and time.time() - stamp.stat().st_mtime < KEPT_SECONDS


async def _remove(path: Path) -> None:
    if path.exists():
        with trio.CancelScope(shield=True):
            await discard(path)


async def _run(command: Command, seconds: float) -> Ran:
    began, last, count, status = time.perf_counter(), bytearray(), 0, None
    problem: str | None = f"did not finish in {seconds:g} seconds"
    argv = ["sh", "-c", 'exec "$@" >&2', "sh", *command.argv]  # one stream keeps their order
    async with processes.reaped(processes.start(argv, command.env)) as child:
        assert child.stderr
        async with trio.lowlevel.FdStream(os.dup(child.stderr.fileno())) as stream:
            try:
                with trio.move_on_after(seconds):
                    async for piece in stream:
                        last += piece
                        del last[:-_OUTPUT_KEPT]
                        if (count := count + len(piece)) > MOST_OUTPUT:
                            problem = f"printed more than {MOST_OUTPUT // 2**20} MiB"
                            break
                    else:
                        status = await processes.exit_status(child.pid)
                        problem = f"failed with status {status}" if status else None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                with trio.move_on_after(processes.STOP_SECONDS, shield=True):
                    while await stream.receive_some():  # until all in the jail have gone
                        pass
    return Ran(status, legible(bytes(last)), time.perf_counter() - began, problem)
