"""The page's WebSockets: the chat as it changes, and a seat's terminal for an operator."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial

import trio
from pydantic import BaseModel, ConfigDict
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from helix_actors.bell import Bell
from helix_actors.chat.builtin.model import (
    Change,
    News,
    PeopleChanged,
    TreeChanged,
    Typing,
    Uncertain,
    User,
)
from helix_actors.control.attach import attach
from helix_actors.errors import HelixError, root_cause
from helix_actors.services import Services
from helix_actors.web.gate import Gate, Login
from supervisors import Ref

_GREETING_SECONDS = 10
_RECHECK_SECONDS = 600
_BACKLOG = 2000
_CLOSED_BECAUSE = 4000
"""Plus the status that HTTP would give."""


class _Greeting(BaseModel):
    model_config = ConfigDict(defer_build=True)
    token: str
    seat: str = ""
    room: str | None = None
    typing: bool = False


class _Keys(BaseModel):
    model_config = ConfigDict(defer_build=True)
    keys: str


_Serve = Callable[[WebSocket, Login, _Greeting], Awaitable[None]]


class Sockets:
    def __init__(self, services: Services, root: Ref, gate: Gate) -> None:
        self._services, self._root, self._gate = services, root, gate
        self._server = services.chats.server

    def routes(self) -> list[WebSocketRoute]:
        return [
            WebSocketRoute("/api/live", partial(self._session, self._live)),
            WebSocketRoute("/api/terminal", partial(self._session, self._terminal)),
        ]

    async def _session(self, serve: _Serve, socket: WebSocket) -> None:
        await socket.accept()
        try:
            with trio.fail_after(_GREETING_SECONDS):
                greeting = _Greeting.model_validate_json(await _receive(socket))
            login = await self._gate.admit(greeting.token)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._outlast, login)
                await serve(socket, login, greeting)
                nursery.cancel_scope.cancel()
        except Exception as raised:
            error = root_cause(raised)
            assert isinstance(error, Exception)
            if not isinstance(error, WebSocketDisconnect | trio.TooSlowError):
                status, why = self._gate.explain(error)
                with suppress(WebSocketDisconnect):
                    await self._send(socket, {"type": "error", "error": why})
                    await socket.close(_CLOSED_BECAUSE + status)

    async def _outlast(self, login: Login) -> None:
        """Raise once the login has ended, or is no longer an operator's."""
        bell = Bell()
        with self._server.listening(
            lambda n: bell.ring() if isinstance(n, PeopleChanged) else None
        ):
            while True:
                now = await self._gate.admit(login.token)
                if login.is_operator:
                    now.require_operator()
                with trio.move_on_after(_RECHECK_SECONDS):
                    await bell.wait()

    async def _live(self, socket: WebSocket, login: Login, _: _Greeting) -> None:
        queue, waiting = trio.open_memory_channel[object](_BACKLOG)

        def hear(news: News) -> None:
            with suppress(trio.ClosedResourceError):
                try:
                    for frame in _frames(news, login.user):
                        queue.send_nowait(frame)
                except trio.WouldBlock:
                    queue.close()
            if isinstance(news, Uncertain):
                queue.close()

        async def until_hung_up() -> None:
            while True:
                await _receive(socket)

        with self._server.listening(hear):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(until_hung_up)
                await self._send(socket, {"type": "ready"})
                async for frame in waiting:
                    await self._send(socket, frame)
                raise HelixError("some changes were missed; connect again")

    async def _terminal(self, socket: WebSocket, login: Login, greeting: _Greeting) -> None:
        async def keys() -> AsyncIterator[str]:
            while True:
                yield _Keys.model_validate_json(await _receive(socket)).keys

        login.require_operator()
        await attach(
            *(self._services, self._root, greeting.seat, greeting.room),
            *(keys(), partial(self._send, socket)),
            typing=greeting.typing,
        )

    async def _send(self, socket: WebSocket, frame: object) -> None:
        await socket.send_text(self._gate.encode(frame))


async def _receive(socket: WebSocket) -> str:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return str(message.get("text") or "")


def _frames(news: News, user: User) -> Iterator[object]:
    match news:
        case PeopleChanged():
            yield {"type": "changed"}
        case TreeChanged():
            yield {"type": "tree"}
        case Typing(channel, thread, name) if channel.admits(user):
            yield {"type": "typing", "channel": channel.id, "thread": thread, "user": name}
        case Change(channel, posts, touched, before):
            if before is not None and (channel.admits(user) or user.name in before):
                yield {"type": "changed"}
            if channel.admits(user):
                yield from ({"type": "post", "post": post} for post in (*posts, *touched))
