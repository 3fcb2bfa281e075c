"""Requests to Mattermost. Every failure comes out as one of the interface's three errors."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any, BinaryIO

import httpx2
import trio
from attrs import frozen

from helix_actors.chat.interface import ChatRefused, ChatUnavailable, TokenRejected
from helix_actors.transport import tls_for, transport

_TIMEOUT = httpx2.Timeout(20, connect=5, pool=None).as_dict()
# Under the minute after which the server and most proxies close an idle connection.
_LIMITS = httpx2.Limits(max_connections=16, max_keepalive_connections=16, keepalive_expiry=45)
_LONGEST_PAUSE = 60


@lru_cache(maxsize=16)
def _address(url: str, path: str) -> httpx2.URL:
    return httpx2.URL(f"{url}/api/v4{path}")


@frozen
class Upload:
    """Sent as a form, since the server takes an empty file in no other way."""

    fields: Mapping[str, str]
    files: Mapping[str, tuple[str, BinaryIO]]


class MattermostRefused(ChatRefused):
    def __init__(self, status: int, message: str, error_id: object = None) -> None:
        super().__init__(f"Mattermost refused: {message}")
        self.status, self.id = status, error_id


class Rest:
    def __init__(self, url: str, token_cure: str) -> None:
        self.url = url
        self.tls = tls_for(url)
        self._token_cure = token_cure
        self._quiet_until = -float("inf")
        self._http = transport(url, _LIMITS)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call(
        self, token: str, method: str, path: str, body: object = None, **query: Any
    ) -> Any:
        async with self.stream(token, method, path, body, **query) as response:
            await response.aread()
            try:
                return response.json()
            except ValueError:
                raise self.unavailable("its answer was not Mattermost's") from None

    @asynccontextmanager
    async def stream(
        self, token: str, method: str, path: str, body: object = None, **query: Any
    ) -> AsyncIterator[httpx2.Response]:
        request = httpx2.Request(
            method,
            _address(self.url, path),
            params=query or None,
            data=body.fields if isinstance(body, Upload) else None,
            files=body.files if isinstance(body, Upload) else None,
            json=None if isinstance(body, Upload) else body,
            headers={"Authorization": f"Bearer {token}", "User-Agent": "Helix"},
            extensions={"timeout": _TIMEOUT},
        )
        try:
            response = await self._send_when_allowed(request)
            try:
                if not response.is_success:
                    await response.aread()
                    raise self._error(response)
                yield response
            finally:
                await response.aclose()
        except httpx2.HTTPError as error:
            raise self.unavailable(str(error) or type(error).__name__) from error

    def unavailable(self, why: str) -> ChatUnavailable:
        return ChatUnavailable(
            f"cannot reach Mattermost at {self.url} ({why}); "
            "check that it is running, and the `url` under [mattermost]"
        )

    def rejected(self) -> TokenRejected:
        return TokenRejected(f"Mattermost rejected {self._token_cure}")

    async def _send_when_allowed(self, request: httpx2.Request) -> httpx2.Response:
        """The server limits by address, so one seat's 429 quiets them all."""
        while True:
            if self._quiet_until > trio.current_time():
                await trio.sleep_until(self._quiet_until)
            response = await self._http.handle_async_request(request)
            if response.status_code != httpx2.codes.TOO_MANY_REQUESTS:
                return response
            await response.aread()
            asked = response.headers.get("Retry-After", "")
            pause = min(max(int(asked), 0.1), _LONGEST_PAUSE) if asked.isdecimal() else 1
            self._quiet_until = max(self._quiet_until, trio.current_time() + pause)

    def _error(self, response: httpx2.Response) -> Exception:
        status = response.status_code
        if status == httpx2.codes.UNAUTHORIZED:
            return self.rejected()
        if status == httpx2.codes.CONTENT_TOO_LARGE:
            return MattermostRefused(status, "the request is too large")
        if response.is_redirect:
            return self.unavailable(f"it redirects to {response.headers.get('Location')}")
        try:
            message = response.json()["message"]
        except (ValueError, LookupError, TypeError):
            message = None  # a proxy's page: with the server away, some answer 404
        is_switched_off = status == httpx2.codes.NOT_IMPLEMENTED
        if message is not None and (response.is_client_error or is_switched_off):
            return MattermostRefused(status, str(message), response.json().get("id"))
        return self.unavailable(f"HTTP {status}")
