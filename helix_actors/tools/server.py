"""What a vendor's program calls on loopback: Helix's tools at /mcp, and its hooks at /hook."""

import json
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import Any, Protocol

import trio
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from helix_actors.errors import HelixError
from protocols.tool_calls import Call, Response, respond
from protocols.tools import ToolSpec
from protocols.transcript import Record, records

BODY_LIMIT = 4 * 1024 * 1024
KEEP_ALIVE_SECONDS = 20.0


class Holder(Protocol):
    """The conversation that holds a token."""

    listed: trio.Event
    """Set once its program has been sent the tools."""

    @property
    def tools(self) -> Sequence[ToolSpec]: ...

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Run one of `tools`, on unchecked arguments. The model reads a `HelixError`."""

    async def hook(self, body: Record) -> Record: ...


Find = Callable[[str], Holder | None]
_Serve = Callable[[Holder, bytes, Headers, "_Reply"], Awaitable[None]]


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
            await self._serve(holder, body, request.headers, _Reply(send))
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


async def _hook(holder: Holder, body: bytes, _: Headers, reply: "_Reply") -> None:
    if (record := next(records([body]), None)) is None:
        await reply.finish({"error": "send a JSON object"}, HTTPStatus.BAD_REQUEST)
    else:
        await reply.finish(await holder.hook(record))


async def _mcp(holder: Holder, body: bytes, headers: Headers, reply: "_Reply") -> None:
    response = respond(body, headers, holder.tools)
    if isinstance(call := response, Call):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(reply.keep_alive)
            try:
                response = call.response(await holder.call(call.name, call.arguments))
            except HelixError as error:
                response = call.response(str(error), failed=True)
            nursery.cancel_scope.cancel()
    assert isinstance(response, Response)
    await reply.finish(response.body, response.status)
    if response.lists_tools:
        holder.listed.set()


class _Reply:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._begun = False

    async def keep_alive(self) -> None:
        """Send spaces ahead of a slow answer: no setting makes a client bear minutes of silence."""
        while True:
            await trio.sleep(KEEP_ALIVE_SECONDS)
            await self._write(b" ", HTTPStatus.OK, is_last=False)

    async def finish(self, body: Record | None, status: HTTPStatus = HTTPStatus.OK) -> None:
        """Without spaces, since the hook knows an answer by its first bytes."""
        text = "" if body is None else json.dumps(body, separators=(",", ":"))
        await self._write(text.encode(), status, is_last=True)

    async def _write(self, data: bytes, status: HTTPStatus, *, is_last: bool) -> None:
        # The server reports a response's end as a hang-up, before it has finished with it.
        with trio.CancelScope(shield=True):
            if not self._begun:
                self._begun = True
                headers = [(b"content-type", b"application/json")]
                if is_last:
                    headers.append((b"content-length", b"%d" % len(data)))
                start = {"type": "http.response.start", "status": status.value, "headers": headers}
                await self._send(start)
            await self._send({"type": "http.response.body", "body": data, "more_body": not is_last})
