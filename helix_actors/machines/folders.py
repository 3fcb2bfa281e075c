"""Errands in a conversation's folder: its inbox, the files that its model names, its commands."""

import os
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path, PurePath
from typing import BinaryIO

import trio

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.local import enclosures
from helix_actors.machines.machine import Machine
from helix_actors.machines.site import Site
from helix_actors.terminal.program import Program
from protocols.vendor import Launch
from protocols.workspace import Berth

PART = 256 * 1024


class Outgoing:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    async def size(self) -> int:
        return os.fstat(self._file.fileno()).st_size

    async def read(self, offset: int, size: int) -> bytes:
        await trio.lowlevel.checkpoint()
        return os.pread(self._file.fileno(), size, offset)


class Incoming:
    """It gets its name only when it is whole, since another call may be at it too."""

    def __init__(self, draft: BinaryIO, path: Path) -> None:
        self._draft, self._path = draft, path

    async def write(self, data: bytes) -> None:
        await trio.lowlevel.checkpoint()
        self._draft.write(data)

    async def finish(self) -> Path:
        self._draft.flush()
        return Path(self._draft.name).rename(self._path)


@asynccontextmanager
async def open_named(
    site: Site, berth: Berth, name: str, in_inbox: bool
) -> AsyncIterator[Outgoing]:
    with site.folder(berth).open(name, in_inbox=in_inbox) as file:
        yield Outgoing(file)


@asynccontextmanager
async def open_in_inbox(site: Site, berth: Berth, slot: str, name: str) -> AsyncIterator[Incoming]:
    path = site.folder(berth).place_for(slot, name)
    with path.with_name(f".{secrets.token_hex(8)}").open("wb") as draft:
        yield Incoming(draft, path)


async def find_in_inbox(site: Site, berth: Berth, slot: str, name: str) -> Path | None:
    return path if (path := site.folder(berth).place_for(slot, name)).exists() else None


async def deliver(machine: Machine, berth: Berth, slot: str, name: str, source: BinaryIO) -> Path:
    """Copy a whole file of the daemon's into the inbox."""
    source.seek(0)
    async with machine.open(open_in_inbox, berth, slot, name) as file:
        while part := source.read(PART):
            await file.write(part)
        return await file.finish()


async def empty_inbox(site: Site, berth: Berth) -> None:
    site.folder(berth).empty_inbox()


async def profile(site: Site, berth: Berth, generation: int) -> Path:
    return site.folder(berth).profile(generation)


async def enclose(_: Site, files: Sequence[PurePath], room: int) -> tuple[str, list[str]]:
    return enclosures.enclose(files, room)


async def run_command(site: Site, berth: Berth, line: str, seconds: float) -> tuple[int, bytes]:
    """Its exit status, and the end of its output."""
    shell = Program(Path("/bin/sh").resolve(), None)
    launch = Launch(args=["-c", 'exec sh -c "$0" >&2', line])
    command = site.jail.tool(shell, site.folder(berth), launch)
    async with processes.reaped(processes.start(command.argv, command.env)) as child:
        with trio.move_on_after(seconds):
            return await processes.follow(child)
    raise HelixError(f"the command was ended after {seconds:g} seconds")
