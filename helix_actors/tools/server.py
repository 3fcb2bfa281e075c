"""What a vendor's program calls on loopback: Helix's tools at /mcp, and its hooks at /hook."""

import importlib
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from http import HTTPStatus
from typing import Any, Protocol

import trio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from protocols.tools import ToolSpec
from protocols.transcript import Record, records

BODY_LIMIT = 4 * 1024 * 1024


class Holder(Protocol):
    """The conversation that holds a token."""

    @property
    def tools(self) -> Sequence[ToolSpec]: ...

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Run one of `tools`, on unchecked arguments. The model reads a `HelixError`."""

    async def hook(self, body: Record) -> Record: ...


Find = Callable[[str], Holder | None]
_Serve = Callable[[Holder, bytes, Scope, Send], Awaitable[None]]


def tool_app(find: Find) -> ASGIApp:
    endpoints = {"/hook": _hook, "/mcp": _mcp}
    return Starlette(
        routes=[
            Route(path, _Endpoint(find, serve), methods=["POST"])
            for path, serve in endpoints.items()
        ]
    )


class _Endpoint:
    """Serves the holder of a token, for as long as its client listens."""

    def __init__(self, find: Find, serve: _Serve) -> None:
        self._find, self._serve = find, serve

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or (holder := self._find(token)) is None:
            raise HTTPException(HTTPStatus.UNAUTHORIZED)
        try:
            body = await _read(request)
        except ClientDisconnect:
            return
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_cancel_on_hang_up, receive, nursery.cancel_scope)
            await self._serve(holder, body, scope, send)
            nursery.cancel_scope.cancel()


async def _read(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_LIMIT:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return bytes(body)


async def _cancel_on_hang_up(receive: Receive, work: trio.CancelScope) -> None:
    await receive()  # after the body, nothing else can come
    work.cancel()


async def _hook(holder: Holder, body: bytes, scope: Scope, send: Send) -> None:
    if (record := next(records([body]), None)) is None:
        response = JSONResponse({"error": "send a JSON object"}, HTTPStatus.BAD_REQUEST)
    else:
        response = JSONResponse(await holder.hook(record))
    await response(scope, _replay(body), send)


async def _mcp(holder: Holder, body: bytes, scope: Scope, send: Send) -> None:
    # The SDK is slow to load and large, and a daemon with no vendor's seat never needs it.
    load = partial(importlib.import_module, "helix_actors.tools.mcp")
    sdk = await trio.to_thread.run_sync(load)
    await sdk.serve(holder, scope, _replay(body), send)


def _replay(body: bytes) -> Receive:
    messages = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return messages.pop() if messages else await trio.sleep_forever()

    return receive
