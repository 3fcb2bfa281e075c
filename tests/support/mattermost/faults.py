"""Ways for a request or a TCP connection to go wrong."""

import contextlib
import re
import socket
import threading
from dataclasses import dataclass

import trio


class Wire:
    """A TCP stream that can be cut or muted underneath HTTP and WebSocket alike."""

    def __init__(self, stream):
        self.socket = stream.socket
        self.send_eof = stream.send_eof
        self.aclose = stream.aclose
        self.silent = False
        self._stream = stream

    def cut(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    async def send_all(self, data):
        if not self.silent:
            await self._stream.send_all(data)

    async def receive_some(self, limit):
        while (data := await self._stream.receive_some(limit)) and self.silent:
            pass
        return data


@dataclass
class Logged:
    method: str
    path: str  # without /api/v4
    query: dict
    username: str | None
    body: bytes
    status: int | None = None  # until it is answered


class Fault:
    """Applies to the next `times` matching requests; `hits` counts those it has met."""

    def __init__(
        self, kind, method, path, *, times=1, bots_only=False, status=0, retry_after=1, holding=b""
    ):
        self._holding = holding
        self.kind = kind
        self.status = status
        self.retry_after = retry_after
        self.hits = 0
        self.reached = threading.Event()
        self._method = method
        self._path = re.compile(path)
        self._times = times
        self._bots_only = bots_only
        self._released = trio.Event()
        self._loop = trio.lowlevel.current_trio_token()

    def claims(self, request, user):
        method, path = request.method, request.path
        if self._holding not in request.body:
            return False
        if self.hits >= self._times or self._method not in (method, "*"):
            return False
        if not self._path.fullmatch(path) or (self._bots_only and not (user or {}).get("is_bot")):
            return False
        self.hits += 1
        return True

    async def stall(self):
        self.reached.set()
        await self._released.wait()

    def wait(self, timeout=30):
        """Block until a request has met this fault."""
        if not self.reached.wait(timeout):
            raise TimeoutError(f"no {self._method} {self._path.pattern} within {timeout} s")

    def release(self):
        """Let held requests go on, and apply to no more."""
        self._times = 0
        self._loop.run_sync_soon(self._released.set)
