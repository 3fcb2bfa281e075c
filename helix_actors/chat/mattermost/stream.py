"""One bot's WebSocket: its events in order, resumed where the server allows, and never silent."""

import itertools
import json
from collections.abc import Awaitable, Callable
from typing import NoReturn

import trio
from trio_websocket import (
    ConnectionClosed,
    HandshakeError,
    WebSocketConnection,
    open_websocket_url,
)

from helix_actors.chat.interface import ChatEvent, Connected, Gap
from helix_actors.chat.mattermost.rest import Rest
from helix_actors.chat.mattermost.wire import Frame

PING_SECONDS = 15
ANSWER_SECONDS = 10
_LONGEST_MESSAGE = 32 * 1024 * 1024


class Stream:
    def __init__(self, rest: Rest) -> None:
        self.server_ms = 0
        """The server's clock, at the last ping."""
        self._rest = rest
        self._connection_id: str | None = None
        self._next_seq = 0

    async def run(
        self,
        token: str,
        report: Callable[[ChatEvent], None],
        translate: Callable[[Frame], Awaitable[ChatEvent | None]],
    ) -> NoReturn:
        url = f"ws{self._rest.url.removeprefix('http')}/api/v4/websocket"
        if self._connection_id:
            url += f"?connection_id={self._connection_id}&sequence_number={self._next_seq}"
        try:
            async with open_websocket_url(
                url,
                self._rest.tls,
                extra_headers=[(b"Authorization", f"Bearer {token}".encode())],
                max_message_size=_LONGEST_MESSAGE,
                connect_timeout=ANSWER_SECONDS,
                disconnect_timeout=0.2,
            ) as socket:
                await self._read(socket, report, translate)
        except (OSError, HandshakeError, ConnectionClosed, trio.BrokenResourceError) as error:
            raise self._rest.unavailable("its WebSocket closed") from error
        raise AssertionError("unreachable")

    async def _read(
        self,
        socket: WebSocketConnection,
        report: Callable[[ChatEvent], None],
        translate: Callable[[Frame], Awaitable[ChatEvent | None]],
    ) -> NoReturn:
        # Only an action shows that the token still holds: a revoked one just falls silent.
        for ping in itertools.count(1):
            await socket.send_message(json.dumps({"seq": ping, "action": "ping"}))
            deadline, answered = trio.current_time() + ANSWER_SECONDS, False
            while frame := await _next_frame(socket, deadline):
                if frame.event:
                    await self._take(frame, report, translate)
                    if not answered:
                        deadline = trio.current_time() + ANSWER_SECONDS
                elif frame.status == "OK":
                    # On the same beat for every seat, so that an idle daemon wakes once for all.
                    deadline = (trio.current_time() // PING_SECONDS + 1) * PING_SECONDS
                    answered = True
                    self.server_ms = int((frame.data or {}).get("server_time", 0))
                    report(Connected())
                else:
                    raise self._rest.rejected()
            if not answered:
                break
        raise self._rest.unavailable("its WebSocket fell silent")

    async def _take(
        self,
        frame: Frame,
        report: Callable[[ChatEvent], None],
        translate: Callable[[Frame], Awaitable[ChatEvent | None]],
    ) -> None:
        if frame.event == "hello":  # a resumed connection gets none
            self._connection_id = (frame.data or {}).get("connection_id")
        if frame.event == "hello" or frame.seq != self._next_seq:
            report(Gap())
        if event := await translate(frame):
            report(event)
        self._next_seq = frame.seq + 1


async def _next_frame(socket: WebSocketConnection, deadline: float) -> Frame | None:
    with trio.move_on_at(deadline):
        return Frame.model_validate_json(await socket.get_message())
    return None
