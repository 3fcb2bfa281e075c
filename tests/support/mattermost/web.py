"""From HTTP to plain synchronous handlers: sessions, errors, the request log and faults."""

import json
from dataclasses import dataclass
from functools import cached_property

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute

from .faults import Logged
from .hub import Hub
from .state import ApiError, State, found, is_id, require, valid

API = "/api/v4"
MAX_BODY = 300_000
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
OK = {"status": "OK"}


class Routes(list):
    def __call__(self, method, path, status=200, *, public=False, prefix=API):
        def register(handler):
            self.append((method, prefix + path, status, public, handler))
            return handler

        return register


@dataclass
class Call:
    state: State
    hub: Hub
    user: dict | None
    query: dict
    headers: dict
    body: bytes

    def _parsed(self, kind):
        try:
            value = json.loads(self.body)
        except ValueError:
            value = None
        valid(isinstance(value, kind))
        return value

    @cached_property
    def json(self):
        return self._parsed(dict)

    def field(self, name, kind=str):
        value = self.json.get(name)
        valid(value is None or isinstance(value, kind))
        return value or kind()

    def strings(self):
        values = self._parsed(list)
        valid(values and all(isinstance(each, str) for each in values))
        return values

    def number(self, name, default=0):
        text = self.query.get(name, "")
        return int(text) if text.isdecimal() else default

    def flag(self, name):
        return self.query.get(name) in ("true", "1")

    def window(self):
        size = min(self.number("per_page", 60), 200)
        return self.number("page") * size, size

    def page(self, rows):
        skip, size = self.window()
        return rows[skip : skip + size]

    def person(self, user_id):
        if user_id == "me":
            return self.user
        valid(is_id(user_id))
        return found(self.state.users.get(user_id), "user")

    def channel(self, channel_id):
        """A channel in which the caller has a member's rights."""
        require(self.state.belongs(self.user, channel_id))
        return found(self.state.channels.get(channel_id), "channel")


def error_response(error):
    return JSONResponse(error.body, error.status)


def injected(fault):
    if fault.status != 429:
        return error_response(ApiError(fault.status, "standin.injected.app_error"))
    wait = str(fault.retry_after)
    limits = {"X-RateLimit-Limit": "101", "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": wait}
    return PlainTextResponse("limit exceeded\n", 429, {"Retry-After": wait, **limits})


def unknown(call, path):
    raise ApiError(404, "api.context.404.app_error")


def respond(call, params, status, public, handler):
    try:
        if not public and call.user is None:
            raise ApiError(401, "api.context.session_expired.app_error")
        if len(call.body) > MAX_BODY and not handler.__name__.startswith("upload"):
            raise ApiError(413, "api.context.request_body_too_large.app_error")
        result = handler(call, **params)
    except ApiError as error:
        return error_response(error)
    if isinstance(result, Response):
        return result
    return Response(json.dumps(result), status, media_type="application/json")


async def under(fault, call, wire, answer):
    """Produce the answer in the way that the fault dictates."""
    if fault.kind == "fail":
        fault.reached.set()
        return injected(fault)
    if fault.kind == "hold before":
        await fault.stall()
    if fault.kind == "hold saving":
        key = call.field("pending_post_id")
        call.state.pending.setdefault(key, (float("inf"), None))
        await fault.stall()
        if call.state.pending.get(key) == (float("inf"), None):
            del call.state.pending[key]
    response = answer()
    if fault.kind == "hold after":
        await fault.stall()
    if fault.kind == "lose":
        wire.cut()
        fault.reached.set()
    return response


def application(state, hub, routes, faults, log):
    def endpoint(*route):
        async def handle(request):
            try:
                body = await request.body()
            except ClientDisconnect:
                return Response(status_code=400)
            user = state.authenticate(request.headers.get("authorization", "").partition(" ")[2])
            call = Call(state, hub, user, dict(request.query_params), request.headers, body)
            path = request.scope["path"].removeprefix(API)
            entry = Logged(request.method, path, call.query, user and user["username"], body)
            log.append(entry)

            def answer():
                return respond(call, request.path_params, *route)

            fault = next((f for f in faults if f.claims(entry, user)), None)
            wire = request.scope["state"]["wire"]
            response = await under(fault, call, wire, answer) if fault else answer()
            entry.status = response.status_code
            return response

        return handle

    async def websocket(socket):
        user = state.authenticate(socket.headers.get("authorization", "").partition(" ")[2])
        query = dict(socket.query_params)
        entry = Logged("GET", "/websocket", query, user and user["username"], b"", 101)
        log.append(entry)
        failures = (fault for fault in faults if fault.kind == "fail")
        if fault := next((f for f in failures if f.claims(entry, user)), None):
            entry.status = fault.status
            fault.reached.set()
            await socket.send_denial_response(injected(fault))
        else:
            await hub.serve(socket)

    return Starlette(
        routes=[
            WebSocketRoute(f"{API}/websocket", websocket),
            *(Route(path, endpoint(*rest), methods=[method]) for method, path, *rest in routes),
            Route("/{path:path}", endpoint(404, True, unknown), methods=METHODS),
        ]
    )
