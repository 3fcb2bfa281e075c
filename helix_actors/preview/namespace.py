"""Reaching into the network of a jail that has none but its own loopback."""

import fcntl
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from ipaddress import ip_address
from pathlib import Path

import trio

from helix_actors import processes
from helix_actors.preview import porter

Address = tuple[str, int]

_NS_GET_USERNS = 0xB701
_LISTENING = "0A"
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_DESCRIPTOR_BYTES = 4


class Namespace:
    def __init__(self, pid: int, to_porter: trio.socket.SocketType) -> None:
        self._pid, self._to_porter = pid, to_porter
        self._turn = trio.Lock()

    def listening(self) -> list[Address]:
        tables = filter(Path.exists, (Path(f"/proc/{self._pid}/net/{n}") for n in ("tcp", "tcp6")))
        rows = (line.split() for table in tables for line in table.read_text().splitlines())
        return [_address(row[1]) for row in rows if row[3] == _LISTENING]

    async def connect(self, address: Address) -> trio.SocketStream:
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
            child = processes.start(argv, environment, keeping=[owner, network], stdin=theirs.fileno())
        async with processes.reaped(child):
            yield Namespace(pid, to_porter)


def _address(listed: str) -> Address:
    """The kernel lists an address as 32-bit words, each in the machine's own byte order."""
    words, port = listed.split(":")
    starts = range(0, len(words), 8)
    packed = b"".join(int(words[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in starts)
    host = str(ip_address(packed))
    return _LOOPBACK_OF.get(host, host), int(port, 16)
