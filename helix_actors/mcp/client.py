"""One conversation's connection to one server. If it breaks, the next use makes another."""

import json
import math
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

import mcp_types as types
import trio
from mcp import Client
from mcp.client._transport import TransportStreams
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from helix_actors.errors import HelixError, root_cause
from helix_actors.mcp.stdio import stdio
from helix_actors.mcp.transports import Ended, over_http, over_pipe
from helix_actors.services import Services
from protocols.mcp import McpServer
from protocols.tools import ToolSpec
from protocols.workspace import Berth

T = TypeVar("T")

_MOST_PAGES = 20
_GRACE_SECONDS = 2
_ABOUT_JAIL = " (its jail has the files that `args` name by full path, and those in `readable`)"


class _Life:
    def __init__(self) -> None:
        self.client: Client | None = None
        self.scope = trio.CancelScope()
        self.settled, self.ended = trio.Event(), trio.Event()
        self.why = "it was ended, for being too slow"


class Connection:
    def __init__(
        self, services: Services, berth: Berth, server: McpServer, nursery: trio.Nursery
    ) -> None:
        self.server = server
        self._services, self._berth, self._nursery = services, berth, nursery
        self._life: _Life | None = None

    async def tools(self) -> list[ToolSpec]:
        return await self._use(_tools, self.server.start_seconds)

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        result = await self._use(lambda c: c.call_tool(name, arguments), self.server.call_seconds)
        text = "\n".join(map(_as_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            raise HelixError(text or "it failed, and gave no reason")
        return text or "(It gave no output.)"

    async def _use(self, work: Callable[[Client], Awaitable[T]], seconds: float) -> T:
        if self._life is None or self._life.ended.is_set():
            self._life = _Life()
            self._nursery.start_soon(self._live, self._life)
        life = self._life
        await life.settled.wait()
        if life.client is None:
            raise HelixError(life.why)
        try:
            with trio.fail_after(seconds):
                return await work(life.client)
        except trio.TooSlowError:
            life.scope.cancel()
            await life.ended.wait()
            raise HelixError(f"it gave no answer in {seconds:g} s, and was ended") from None
        except Exception as error:  # whatever a server can make the SDK raise
            is_refusal = isinstance(error, MCPError) and not isinstance(
                error, ConnectionClosedError
            )
            with trio.move_on_after(0 if is_refusal else _GRACE_SECONDS):  # its end may say more
                await life.ended.wait()
                raise HelixError(life.why) from None
            raise HelixError(_explain(error)) from None

    async def _live(self, life: _Life) -> None:
        life.scope.relative_deadline = seconds = self.server.start_seconds
        try:
            with life.scope:
                async with Client(self._transport(), validate_tool_results=False) as client:
                    life.client, life.scope.deadline = client, math.inf
                    life.settled.set()
                    await trio.sleep_forever()
            if life.client is None:
                life.why = f"it was not ready in {seconds:g} s (`start_seconds`)"
        except Exception as error:
            life.why = _explain(error) + _ABOUT_JAIL * (
                isinstance(_cause(error), Ended) and not life.client
            )
        finally:
            life.ended.set()
            life.settled.set()

    def _transport(self) -> AbstractAsyncContextManager[TransportStreams]:
        if self.server.url:
            return over_http(self.server.url, self.server.token)
        machine = self._services.machine(self._berth.workspace)
        opening = machine.open(stdio, self._berth, self.server)
        return over_pipe(opening, self._services.credentials.redact)


async def _tools(client: Client) -> list[ToolSpec]:
    found, cursor = list[ToolSpec](), None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        found += [ToolSpec(t.name, t.description or "", t.input_schema) for t in page.tools]
        if not (cursor := page.next_cursor):
            break
    return found


def _as_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink(uri=uri):
            return uri
    return f"(Its {block.type} is left out: only text is passed on.)"


def _explain(error: BaseException) -> str:
    return str(cause := _cause(error)) or type(cause).__name__


def _cause(error: BaseException) -> BaseException:
    """Helix's own, if it is among the errors that one failure set off."""
    own = error.subgroup(HelixError) if isinstance(error, BaseExceptionGroup) else None
    return root_cause(own or error)
