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
KEEP_ALIVE_SECONDS = 20.0
_START = "http.response.start"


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
            await self._serve(holder, body, scope, partial(_send_whole, send))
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


async def _send_whole(send: Send, message: Message) -> None:
    # The server reports a response's end as a hang-up, before it has finished with the connection.
    with trio.CancelScope(shield=True):
        await send(message)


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
    response = _SlowResponse(send)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(response.keep_alive)
        await sdk.serve(holder, scope, _replay(body), response.send)
        nursery.cancel_scope.cancel()


class _SlowResponse:
    """Sends spaces ahead of a slow answer: no setting makes a client bear minutes of silence."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._begun = self._answering = False
        self._turn = trio.StrictFIFOLock()

    async def keep_alive(self) -> None:
        while True:
            await trio.sleep(KEEP_ALIVE_SECONDS)
            async with self._turn:
                if self._answering:
                    return
                headers = [(b"content-type", b"application/json")]
                await self._pass({"type": _START, "status": 200, "headers": headers})
                await self._pass({"type": "http.response.body", "body": b" ", "more_body": True})

    async def send(self, message: Message) -> None:
        async with self._turn:
            self._answering = True
            await self._pass(message)

    async def _pass(self, message: Message) -> None:
        if not (self._begun and message["type"] == _START):
            self._begun = True
            await self._send(message)


def _replay(body: bytes) -> Receive:
    messages = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return messages.pop() if messages else await trio.sleep_forever()

    return receive
