"""An OpenAI-compatible server."""

from collections.abc import Sequence
from pathlib import Path

import httpx2
import msgspec
import trio

from helix_actors.errors import HelixError
from helix_actors.transport import transport
from protocols.local import wire
from protocols.local.window import Message
from protocols.local.wire import Completion, Listed
from protocols.tools import ToolSpec
from protocols.transcript import Cause, Trouble

# A model may think for as long as it likes.
_TIMEOUT = httpx2.Timeout(None, connect=5).as_dict()
# Under the five seconds after which vLLM and llama.cpp close an idle connection.
_LIMITS = httpx2.Limits(keepalive_expiry=4)
_LISTING_SECONDS = 10
_LONGEST_RESPONSE = 16 * 1024 * 1024


class HungUp(HelixError):
    """The request may be what brought the server down, so this counts against its turn."""


class Endpoint:
    def __init__(self, base_url: str, key: str | None, socket: Path | None = None) -> None:
        self.takes_tools = True
        self._switches: dict[str, object] = {}
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        base_url = base_url.removesuffix("/chat/completions")
        self._base = base_url if httpx2.URL(base_url).path != "/" else f"{base_url}/v1"
        self._completions = httpx2.URL(f"{self._base}/chat/completions")
        self._http = transport(base_url, _LIMITS, socket)

    def think(self, enabled: bool | None) -> None:
        self._switches = wire.thinking(enabled)

    def drop_switch(self, refusal: str) -> bool:
        """Stop sending a switch that the server names in its refusal. Say whether there was one."""
        named = next((name for name in self._switches if name in refusal), "")
        return self._switches.pop(named, None) is not None

    async def aclose(self) -> None:
        await self._http.aclose()

    async def models(self) -> list[Listed] | Trouble:
        try:
            with trio.fail_after(_LISTING_SECONDS):
                return wire.models(*await self._call("GET", httpx2.URL(f"{self._base}/models")))
        except (httpx2.HTTPError, trio.TooSlowError, HungUp) as error:
            return self._unreachable(error)

    async def complete(
        self, model: str, messages: Sequence[Message], tools: Sequence[ToolSpec]
    ) -> Completion | Trouble:
        body: dict[str, object] = {"model": model, "messages": messages, "stream": False}
        body |= self._switches
        if tools and self.takes_tools:
            body["tools"] = wire.offered(tools)
        try:
            return wire.completion(*await self._call("POST", self._completions, body))
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            return self._unreachable(error)
        except httpx2.HTTPError as error:
            raise HungUp("the model's server hung up without answering") from error

    async def _call(self, method: str, url: httpx2.URL, body: object = None) -> tuple[int, bytes]:
        sent = msgspec.json.encode(body) if body else None  # a whole conversation, at each turn
        request = httpx2.Request(
            method, url, content=sent, headers=self._headers, extensions={"timeout": _TIMEOUT}
        )
        response, content = await self._http.handle_async_request(request), bytearray()
        try:
            async for piece in response.aiter_bytes():
                content += piece
                if len(content) > _LONGEST_RESPONSE:
                    raise HungUp("the model's server sent more than any answer could hold")
        finally:
            await response.aclose()
        return response.status_code, bytes(content)

    def _unreachable(self, error: Exception) -> Trouble:
        why = str(error) or "no answer"
        return Trouble(
            Cause.UNAVAILABLE,
            f"cannot reach {self._base} ({why}); start that server, or correct `base_url`",
        )
