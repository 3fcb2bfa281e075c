"""Serves one HTTP application. A busy port costs that application, and not the seats."""

import logging
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import hypercorn
import hypercorn.trio.run
import trio
from hypercorn.events import Event
from hypercorn.trio.tcp_server import TCPServer
from starlette.types import ASGIApp

from helix_actors.errors import HelixError
from helix_actors.services import Services
from protocols.control import LINE_LIMIT
from supervisors import Actor, Ref

_RETRY_SECONDS = 60
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class _Connection(TCPServer):
    async def protocol_send(self, event: Event) -> None:
        # Hypercorn hangs up without its lock. A frame sent just then would end every connection.
        with suppress(trio.BusyResourceError):
            await super().protocol_send(event)


hypercorn.trio.run.TCPServer = _Connection  # type: ignore[attr-defined]


class Listener(Actor):
    def __init__(
        self,
        services: Services,
        make_app: Callable[[Services, Ref], ASGIApp],
        host: str = "127.0.0.1",
        ports: Sequence[int] = (),
        bound: socket.socket | None = None,
        tell: Callable[[str], None] = lambda url: None,
    ) -> None:
        """Unless `bound`, it takes the first free one of the ports that its namesake table sets."""
        self._services, self._make_app = services, make_app
        self._host, self._ports, self._bound = host, ports, bound
        self._tell = tell
        self._details: Mapping[str, object] = {}

    def start(self) -> None:
        self.spawn(self._serve)

    def details(self) -> Mapping[str, object]:
        return self._details

    async def _serve(self) -> None:
        while (listener := self._bind()) is None:
            self.ready()
            await trio.sleep(_RETRY_SECONDS)
        host = _EVERY_ADDRESS.get(self._host, self._host)
        port = listener.getsockname()[1]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        self._details = {"url": url}
        self._tell(url)
        self.ready()
        settings = hypercorn.Config()
        settings.bind = [f"fd://{listener.detach()}"]
        settings.errorlog = None
        settings.graceful_timeout = 0
        settings.include_server_header = False
        settings.keep_alive_timeout = 75
        settings.websocket_max_message_size = LINE_LIMIT
        settings.websocket_ping_interval = 30
        await hypercorn.trio.serve(self._make_app(self._services, self.root), settings)  # type: ignore[arg-type]

    def _bind(self) -> socket.socket | None:
        if self._bound:
            return self._bound.dup()
        name = self.cell.name
        try:
            return bind(self._host, self._ports, name)
        except HelixError as error:
            problem = str(error)
        if not self._details:
            self._services.journal.record(
                f"{name}.unavailable", name, problem, level=logging.WARNING
            )
        self._details = {"problem": problem}
        return None


def bind(host: str, ports: Sequence[int], table: str) -> socket.socket:
    """On the first of the ports that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            why = str(error.strerror).partition(" (")[0]
    raise HelixError(f"cannot listen on {host}, port {port} ({why}); change [{table}]")
