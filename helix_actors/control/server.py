"""The control socket: only its owner gets in, and each line is one action."""

import os
import socket
import struct
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import trio

from helix_actors import systemd
from helix_actors.control.actions import Actions
from helix_actors.control.attach import attach
from helix_actors.errors import HelixError
from helix_actors.home import short_path
from helix_actors.services import Services
from protocols import control
from protocols.control import ControlError
from supervisors import Actor

_CREDENTIALS = struct.Struct("iII")


@contextmanager
def listening(path: Path) -> Iterator[socket.socket]:
    """The socket that systemd passes, or else a new one. The caller must have claimed the home."""
    if passed := systemd.passed_socket():
        with passed:
            yield passed
        return
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener, short_path(path.parent) as directory:
        listener.bind(str(directory / path.name))
        path.chmod(0o600)  # nobody can connect before `listen`
        listener.listen()
        try:
            yield listener
        finally:
            path.unlink(missing_ok=True)


class ControlSocket(Actor):
    def __init__(self, services: Services, listener: socket.socket) -> None:
        self._services = services
        self._listener = listener

    def start(self) -> None:
        self._actions = Actions(self._services, self.root)
        self.spawn(self._accept)
        self.ready()

    async def _accept(self) -> None:
        listener = trio.SocketListener(trio.socket.from_stdlib_socket(self._listener.dup()))
        await trio.serve_listeners(self._serve, [listener])

    async def _serve(self, stream: trio.SocketStream) -> None:
        peer = stream.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        _, uid, _ = _CREDENTIALS.unpack(peer)
        with suppress(trio.BrokenResourceError):
            try:
                if uid not in (os.geteuid(), 0):
                    raise ControlError("only root and the daemon's own user may use this socket")
                lines = _lines(stream)
                async for line in lines:
                    await self._answer(line, lines, stream)
            except ControlError as error:
                await stream.send_all(control.encode_error(str(error)))

    async def _answer(
        self, line: bytes, lines: AsyncIterator[bytes], stream: trio.SocketStream
    ) -> None:
        redact = self._services.credentials.redact

        async def send(result: object) -> None:
            await stream.send_all(redact(control.encode_result(result).decode()).encode())

        action, arguments = control.decode_request(line)
        try:
            if action == "seat.attach":
                seat, room = str(arguments.get("seat")), arguments.get("room")
                await attach(self._services, self.root, seat, room, _keys(lines), send)
            else:
                await send(await self._actions.perform(action, arguments))
        except HelixError as error:
            await stream.send_all(control.encode_error(redact(str(error))))


async def _keys(lines: AsyncIterator[bytes]) -> AsyncIterator[str]:
    async for line in lines:
        yield str(control.decode_request(line)[1].get("keys", ""))


async def _lines(stream: trio.SocketStream) -> AsyncIterator[bytes]:
    unfinished = b""
    async for data in stream:
        *lines, unfinished = (unfinished + data).split(b"\n")
        if max(map(len, [*lines, unfinished])) > control.LINE_LIMIT:
            raise ControlError(f"a request may be {control.LINE_LIMIT} bytes long at most")
        for line in lines:
            yield line
