"""Health and metrics, on loopback. Seats can reach that too, so nothing here is private."""

import logging
import socket
from collections.abc import Mapping
from typing import Any

import hypercorn
import hypercorn.trio
import trio
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from helix_actors.control.status import status
from helix_actors.services import Services
from supervisors import Actor

_RETRY_SECONDS = 60


class HttpListener(Actor):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._details: Mapping[str, object] = {}

    def start(self) -> None:
        self.ready()
        self.spawn(self._serve)

    def details(self) -> Mapping[str, object]:
        return self._details

    async def _serve(self) -> None:
        listener = await self._bind(self._services.config.http.port)
        self._details = {"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}
        settings = hypercorn.Config()
        settings.bind = [f"fd://{listener.detach()}"]
        settings.errorlog = None
        settings.graceful_timeout = 0
        app = Starlette(routes=[Route("/health", self._health), Route("/metrics", self._metrics)])
        await hypercorn.trio.serve(app, settings)  # type: ignore[arg-type]

    async def _bind(self, port: int) -> socket.socket:
        """A busy port costs the metrics, not the seats."""
        while True:
            try:
                return socket.create_server(("127.0.0.1", port))
            except OSError as error:
                problem = f"cannot listen on port {port} ({error.strerror}); change [http] port"
            if not self._details:
                self._services.journal.record(
                    "http.unavailable", "http", problem, level=logging.WARNING
                )
            self._details = {"problem": problem}
            await trio.sleep(_RETRY_SECONDS)

    async def _status(self) -> dict[str, Any]:
        return await status(self._services, self.root)

    async def _health(self, _: Request) -> Response:
        healthy = (await self._status())["healthy"]
        return JSONResponse({"healthy": healthy}, 200 if healthy else 503)

    async def _metrics(self, _: Request) -> Response:
        now, metrics = await self._status(), self._services.journal.metrics
        metrics.healthy.set(now["healthy"])
        metrics.terminals.set(now["terminals"]["open"])
        metrics.mailbox.clear()
        metrics.connected.clear()
        for name, seat in now["seats"].items():
            metrics.connected.labels(name).set(seat["connected"])
            if seat["mailbox"] is not None:
                metrics.mailbox.labels(name).set(seat["mailbox"])
        if now["chat"]["unsent"] is not None:
            metrics.outbox.set(now["chat"]["unsent"])
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)
