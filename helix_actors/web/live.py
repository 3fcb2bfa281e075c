"""The built-in chat as it changes, over a WebSocket."""

from collections.abc import Iterator
from contextlib import suppress

import trio
from starlette.routing import WebSocketRoute

from helix_actors.chat.builtin.model import (
    Change,
    News,
    PeopleChanged,
    TreeChanged,
    Typing,
    Uncertain,
    User,
)
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.web.logins import Login, PageGate
from helix_actors.web.sockets import Line, socket_route

_BACKLOG = 2000


def live_route(services: Services, gate: PageGate) -> WebSocketRoute:
    async def live(login: Login, line: Line) -> None:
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
                await line.receive()

        with services.chats.server.listening(hear):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(until_hung_up)
                await line.send({"type": "ready"})
                async for frame in waiting:
                    await line.send(frame)
                raise HelixError("some changes were missed; connect again")

    return socket_route(services, gate, "live", live)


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
