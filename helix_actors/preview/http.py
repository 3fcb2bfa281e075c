"""HTTP/1.1 on a stream, and passing one exchange from a browser to an app.

It is h11 alone, and no ASGI server: once a WebSocket is agreed, its bytes are just copied.
"""

from contextlib import suppress
from http import HTTPStatus
from typing import Protocol

import h11
import trio

from protocols.preview.headers import Headers, towards_app, towards_browser


class Stream(Protocol):
    async def send_all(self, data: bytes) -> None: ...

    async def receive_some(self) -> bytes | bytearray: ...


class Peer:
    def __init__(self, stream: Stream, our_role: type[h11.CLIENT] | type[h11.SERVER]) -> None:
        self.stream, self.state = stream, h11.Connection(our_role)

    async def send(self, *events: h11.Event) -> None:
        if data := b"".join(self.state.send(event) or b"" for event in events):
            await self.stream.send_all(data)

    async def receive(self) -> object:
        while (event := self.state.next_event()) is h11.NEED_DATA:
            self.state.receive_data(bytes(await self.stream.receive_some()))
        return event

    def start_again(self) -> bool:
        """Say whether the connection can take another request."""
        if self.state.their_state is h11.SEND_BODY:
            self.state.next_event()  # the end of a request that had no body
        if is_reusable := self.state.our_state is self.state.their_state is h11.DONE:
            self.state.start_next_cycle()
        return is_reusable

    async def answer(self, method: bytes, status: int, headers: Headers, body: bytes) -> None:
        head = h11.Response(
            status_code=status,
            reason=HTTPStatus(status).phrase,
            headers=[*headers, (b"content-length", b"%d" % len(body))],
        )
        await self.send(head, h11.Data(b"" if method == b"HEAD" else body), h11.EndOfMessage())


async def forward(browser: Peer, request: h11.Request, stream: Stream, scheme: str) -> None:
    """Both bodies flow as they come. The browser's hang-up ends the exchange."""
    app, headers = Peer(stream, h11.CLIENT), towards_app(list(request.headers), scheme)
    await app.send(h11.Request(method=request.method, target=request.target, headers=headers))

    async def upload() -> None:
        await _copy_body(browser, app)
        browser.state.receive_data(early := bytes(await browser.stream.receive_some()))
        if not early:
            nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(upload)
        while browser.state.our_state is h11.SEND_RESPONSE:
            await browser.send(_restrained(await app.receive()))
        if browser.state.our_state is h11.SEND_BODY:
            await _copy_body(app, browser)
        nursery.cancel_scope.cancel()
    if browser.state.our_state is h11.SWITCHED_PROTOCOL:
        await _splice(browser, app)


def _restrained(head: object) -> h11.Event:
    if not isinstance(head, h11.Response | h11.InformationalResponse):
        raise h11.RemoteProtocolError("the app sent no response")
    headers = towards_browser(head.status_code, list(head.headers))
    return type(head)(status_code=head.status_code, reason=head.reason, headers=headers)


async def _copy_body(source: Peer, target: Peer) -> None:
    while isinstance(event := await source.receive(), h11.Data):
        await target.send(event)
    await target.send(h11.EndOfMessage())


async def _splice(one: Peer, other: Peer) -> None:
    async def copy(source: Peer, target: Peer) -> None:
        with suppress(trio.BrokenResourceError):
            await target.stream.send_all(source.state.trailing_data[0])
            while data := await source.stream.receive_some():
                await target.stream.send_all(bytes(data))
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(copy, one, other)
        nursery.start_soon(copy, other, one)
