"""The previews' port: each request is answered by Helix, or passed to an app."""

import secrets
from collections.abc import Collection
from contextlib import suppress

import h11
import trio
from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.preview import pages
from helix_actors.preview.app import App
from helix_actors.preview.http import Peer, forward
from helix_actors.preview.pages import Answer
from helix_actors.preview.preview import Preview
from protocols.preview import headers as rules
from protocols.preview.origins import is_host_of

_IDLE_SECONDS, _CLOSE_SECONDS = 75, 1
_BROKEN = (h11.ProtocolError, trio.BrokenResourceError, HelixError)


@frozen
class _AppStream:
    app: App
    number: int

    async def send_all(self, data: bytes) -> None:
        await self.app.send(self.number, data)

    async def receive_some(self) -> bytes:
        return await self.app.receive(self.number)


async def receive(previews: Collection[Preview], stream: trio.SocketStream) -> None:
    browser = Peer(stream, h11.SERVER)
    try:
        while isinstance(request := await _next_request(browser), h11.Request):
            if answer := await _route(previews, browser, request):
                await browser.answer(request.method, answer.status, answer.headers, answer.body)
            if not browser.start_again():
                break
    except* _BROKEN:
        pass


async def _next_request(browser: Peer) -> object:
    with trio.move_on_after(_IDLE_SECONDS):
        return await browser.receive()
    return None


async def _route(
    previews: Collection[Preview], browser: Peer, request: h11.Request
) -> Answer | None:
    headers = list(request.headers)
    host = rules.value_of(headers, b"host")
    if not (preview := next((p for p in previews if is_host_of(p.origin, host)), None)):
        return pages.ended()
    if rules.is_from_elsewhere(request.method, headers, preview.origin):
        return pages.forbidden("Another site's page made it.")
    if rules.installs_a_worker(headers):
        return pages.forbidden("A preview cannot install a service worker.")
    scheme = preview.origin.partition(":")[0]
    given = rules.logins_in(headers, scheme)
    if not (person := preview.guests.who_has(given)):
        secret = given[0] if given else secrets.token_urlsafe().encode()
        command = f"@{preview.seat} order login {preview.guests.code_of(secret)}"
        return pages.door(command, rules.login_cookie(secret, scheme))
    if request.target == pages.KNOCK.encode():
        return pages.admitted()
    if not preview.app:
        return pages.starting()
    with preview.visit_by(person):
        await _pass_on(preview.app, browser, request, scheme)
    return pages.silent() if browser.state.our_state is h11.SEND_RESPONSE else None


async def _pass_on(app: App, browser: Peer, request: h11.Request, scheme: str) -> None:
    number = None
    try:
        if (number := await app.connect()) is not None:
            await forward(browser, request, _AppStream(app, number), scheme)
    except* _BROKEN:
        pass
    finally:
        if number is not None:
            with suppress(HelixError), trio.move_on_after(_CLOSE_SECONDS, shield=True):
                await app.close(number)
