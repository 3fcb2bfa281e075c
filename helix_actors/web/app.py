"""All that the web port serves. Only the page's own code, and the login itself, need no login."""

import re
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.middleware.gzip import GZipMiddleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from helix_actors.control.actions import Actions
from helix_actors.plugin.api import plugin_app
from helix_actors.plugin.bundle import PATH
from helix_actors.services import Services
from helix_actors.web.actions import action_route
from helix_actors.web.chat import ChatApi
from helix_actors.web.councils import council_routes
from helix_actors.web.live import live_route
from helix_actors.web.logins import PageGate
from helix_actors.web.orders import order_routes
from helix_actors.web.sockets import terminal_route
from helix_actors.web.tree import tree_route
from supervisors import Ref

_HASHED = re.compile(r"/assets/.*-[\w-]{8}\.\w+")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def web_app(services: Services, root: Ref) -> ASGIApp:
    gate = PageGate(services)
    page = StaticFiles(directory=Path(__file__).with_name("static"), html=True, check_dir=False)
    routes = [
        *ChatApi(services).routes(gate),
        *council_routes(services, gate),
        *order_routes(services, gate),
        tree_route(services, gate),
        live_route(services, gate),
        terminal_route(services, root, gate),
        action_route(Actions(services, root), gate),
        Mount(PATH, plugin_app(services, root)),
        Mount("/", _only_http(GZipMiddleware(page, compresslevel=4))),
    ]
    return _with_headers(Starlette(routes=routes))


def _only_http(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await app(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    return guarded


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def add(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if _HASHED.fullmatch(scope["path"]) and message["status"] == 200:
                    headers["Cache-Control"] = "max-age=31536000, immutable"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, add)

    return guarded
