"""A WebSocket that lasts as long as its login, and a seat's terminal over one."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import trio
from pydantic import BaseModel, ConfigDict
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from helix_actors.bell import Bell
from helix_actors.chat.builtin.model import PeopleChanged
from helix_actors.control.attach import attach
from helix_actors.errors import root_cause
from helix_actors.services import Services
from helix_actors.web.gate import Gate, V, Visitor
from supervisors import Ref

_GREETING_SECONDS = 10
_CLOSED_BECAUSE = 4000
"""Plus the status that HTTP would give."""


class _Greeting(BaseModel):
    model_config = ConfigDict(defer_build=True)
    token: str = ""
    seat: str = ""
    room: str | None = None
    typing: bool = False


class _Keys(BaseModel):
    model_config = ConfigDict(defer_build=True)
    keys: str


class Line:
    greeting: _Greeting

    def __init__(self, socket: WebSocket, gate: Gate[Visitor]) -> None:
        self._socket, self._gate = socket, gate

    async def send(self, frame: object) -> None:
        await self._socket.send_text(self._gate.encode(frame))

    async def receive(self) -> str:
        message = await self._socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return str(message.get("text") or "")


def socket_route(
    services: Services, gate: Gate[V], path: str, serve: Callable[[V, Line], Awaitable[None]]
) -> WebSocketRoute:
    async def outlast(visitor: Visitor, socket: WebSocket, token: str) -> None:
        """Raise once the login has ended, or is no longer an operator's."""
        bell, chat = Bell(), services.chats.server
        with chat.listening(lambda news: bell.ring() if isinstance(news, PeopleChanged) else None):
            while True:
                now = await gate.admit(socket, token)
                if visitor.is_operator:
                    now.require_operator()
                with trio.move_on_after(gate.recheck_seconds):
                    await bell.wait()

    async def session(socket: WebSocket) -> None:
        await socket.accept()
        line = Line(socket, gate)
        try:
            with trio.fail_after(_GREETING_SECONDS):
                line.greeting = _Greeting.model_validate_json(await line.receive())
            visitor = await gate.admit(socket, line.greeting.token)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(outlast, visitor, socket, line.greeting.token)
                await serve(visitor, line)
                nursery.cancel_scope.cancel()
        except Exception as raised:
            error = root_cause(raised)
            assert isinstance(error, Exception)
            if not isinstance(error, WebSocketDisconnect | trio.TooSlowError):
                status, why = gate.explain(error)
                with suppress(WebSocketDisconnect):
                    await line.send({"type": "error", "error": why})
                    await socket.close(_CLOSED_BECAUSE + status)

    return WebSocketRoute(f"/api/{path}", session)


def terminal_route(services: Services, root: Ref, gate: Gate[Visitor]) -> WebSocketRoute:
    async def terminal(visitor: Visitor, line: Line) -> None:
        async def keys() -> AsyncIterator[str]:
            while True:
                yield _Keys.model_validate_json(await line.receive()).keys

        visitor.require_operator()
        seat, room, typing = line.greeting.seat, line.greeting.room, line.greeting.typing
        await attach(services, root, seat, room, keys(), line.send, typing=typing)

    return socket_route(services, gate, "terminal", terminal)
