"""Reaching into the network of a jail that has none but its own loopback."""

import fcntl
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import trio

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.preview import porter

_NS_GET_USERNS = 0xB701
_DESCRIPTOR_BYTES = 4


class Namespace:
    def __init__(self, to_porter: trio.socket.SocketType) -> None:
        self._to_porter = to_porter
        self._turn = trio.Lock()

    async def connect(self, address: tuple[str, int]) -> trio.SocketStream:
        made = await self._socket(socket.AF_INET6 if ":" in address[0] else socket.AF_INET)
        with ExitStack() as unless_connected:
            await unless_connected.enter_context(made).connect(address)
            unless_connected.pop_all()
        return trio.SocketStream(made)

    async def _socket(self, family: int) -> trio.socket.SocketType:
        async with self._turn:
            with trio.CancelScope(shield=True):  # or the next to ask would get this one's answer
                await self._to_porter.send(bytes([family]))
                _, given, *_ = await self._to_porter.recvmsg(1, socket.CMSG_LEN(_DESCRIPTOR_BYTES))
        if not given:
            raise ConnectionError("the way into the app's network has closed")
        made = trio.socket.socket(fileno=int.from_bytes(given[0][2], sys.byteorder))
        made.set_inheritable(False)
        return made


@asynccontextmanager
async def entered(pid: int) -> AsyncIterator[Namespace]:
    """That of a process in a jail."""
    ours, theirs = socket.socketpair()
    with trio.socket.from_stdlib_socket(ours) as to_porter:
        with theirs, ExitStack() as opened:
            opened.callback(os.close, network := os.open(f"/proc/{pid}/ns/net", os.O_RDONLY))
            # The jail may go on to a second user namespace, which has no say over its network.
            opened.callback(os.close, owner := fcntl.ioctl(network, _NS_GET_USERNS))
            argv = [
                *("nsenter", "--preserve-credentials"),
                *(f"--user=/proc/self/fd/{owner}", f"--net=/proc/self/fd/{network}"),
                *(sys.executable, "-I", "-S", porter.__file__),
            ]
            environment = {"PATH": os.environ.get("PATH", os.defpath)}
            child = processes.start(
                argv, environment, keeping=[owner, network], stdin=theirs.fileno()
            )
        async with processes.reaped(child):
            if not await to_porter.recv(1):
                words = (await processes.follow(child))[1].decode(errors="replace")
                raise HelixError(f"`nsenter` cannot reach the app; install util-linux\n{words}")
            yield Namespace(to_porter)
