"""Health and metrics, on loopback. Seats can reach that too, so nothing here is private."""

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from helix_actors.control.status import status
from helix_actors.services import Services
from supervisors import Ref


def health_app(services: Services, root: Ref) -> Starlette:
    async def health(_: Request) -> Response:
        healthy = (await status(services, root))["healthy"]
        return JSONResponse({"healthy": healthy}, 200 if healthy else 503)

    async def figures(_: Request) -> Response:
        now, metrics = await status(services, root), services.journal.metrics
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

    return Starlette(routes=[Route("/health", health), Route("/metrics", figures)])
