"""Starting an outpost through the system's OpenSSH, with the user's own configuration."""

import os
import shutil
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NoReturn

import trio
from attrs import frozen

from helix_actors import processes
from helix_actors.errors import HelixError, Outage
from helix_actors.machines import wire
from protocols import ssh

_GREETING_SECONDS = 30
_CHATTER_BYTES = 64 * 1024
_LAST_WORDS_SECONDS = 1


class Unreachable(Outage):
    def __init__(self, host: str, why: str) -> None:
        super().__init__(f"cannot reach the host `{host}`: {why}")


@frozen
class Pipes:
    pid: int
    incoming: trio.abc.ReceiveStream
    outgoing: trio.abc.SendStream
    early: bytes
    """What came with the greeting."""


@asynccontextmanager
async def open_outpost(host: str, key: str) -> AsyncIterator[Pipes]:
    """Raise `Unreachable`, with the cause, as soon as `ssh` ends."""
    argv = [_program(), *ssh.UNATTENDED, *ssh.to_outpost(host, "serve", key)]
    child = processes.start(argv, os.environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    async with processes.reaped(child), trio.open_nursery() as nursery:
        assert child.stdin
        assert child.stdout
        nursery.start_soon(_explain_exit, host, child)
        async with (
            trio.lowlevel.FdStream(os.dup(child.stdout.fileno())) as incoming,
            trio.lowlevel.FdStream(os.dup(child.stdin.fileno())) as outgoing,
        ):
            yield Pipes(child.pid, incoming, outgoing, await _greeting(host, incoming))
        nursery.cancel_scope.cancel()


async def lost(host: str) -> NoReturn:
    """For a line that has ended, or fallen silent. `ssh` itself may be about to say why."""
    await trio.sleep(_LAST_WORDS_SECONDS)
    raise Unreachable(host, "it does not answer")


def attend(host: str, *words: str) -> int:
    """Run one of the outpost's commands on this terminal, and return its exit status."""
    return subprocess.call([_program(), *ssh.ATTENDED, *ssh.to_outpost(host, *words)])


def _program() -> str:
    if found := shutil.which("ssh"):
        return found
    raise HelixError("`ssh` was not found; install OpenSSH's client")


async def _explain_exit(host: str, child: processes.Process) -> NoReturn:
    status, last_words = await processes.follow(child)
    raise Unreachable(host, ssh.why_it_ended(host, status, last_words.decode(errors="replace")))


async def _greeting(host: str, incoming: trio.abc.ReceiveStream) -> bytes:
    heard = b""
    with trio.move_on_after(_GREETING_SECONDS):
        while data := await incoming.receive_some():
            heard = heard[-_CHATTER_BYTES:] + data
            build, is_whole, early = heard.partition(b"\n" + wire.GREETING)[2].partition(b"\n")
            if is_whole and build == wire.build().encode():
                return early
            if is_whole:
                raise Unreachable(host, "its Helix is another version; install this one there")
    return await lost(host)
