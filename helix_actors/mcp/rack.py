"""The tools that a workspace's MCP servers add to one conversation's bench."""

import importlib
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import trio
from attrs import evolve

from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import turns
from helix_actors.store.conversations import Conversation
from protocols import mcp
from protocols.hints import nearest
from protocols.mcp import McpServer, Offer
from protocols.persona import Persona
from protocols.requests import Decision, Permission
from protocols.text import storable
from protocols.tools import ToolSpec
from protocols.vendor import Tools
from supervisors import Ref

if TYPE_CHECKING:
    from helix_actors.mcp.client import Connection

_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 5, 300


class Rack:
    def __init__(self, services: Services, root: Ref, conversation: Conversation) -> None:
        self.offers: dict[str, Offer] = {}
        self.is_stale = False
        """A server that was left out has since come up."""
        self._services, self._root, self._conversation = services, root, conversation
        self._connections: dict[str, Connection] = {}

    async def call(
        self, name: str, given: dict[str, Any], ask: Callable[[Permission], Awaitable[Decision]]
    ) -> str:
        offer = self.offers[name]
        arguments, server = offer.arguments(given), offer.server.name
        if (request := offer.permission(arguments)) and not (said := await ask(request)).allowed:
            raise HelixError(said.words)
        try:
            return self._safe(await self._connections[server].call(offer.own_name, arguments))
        except HelixError as error:
            raise HelixError(self._safe(f"from the MCP server {server}: {error}")) from None

    @asynccontextmanager
    async def stocked(self, persona: Persona, taken: Collection[str]) -> AsyncIterator[None]:
        """A server that cannot start is left out, and the room is told."""
        if not persona.mcp_servers or persona.tools is Tools.NONE:
            yield
            return
        sdk = await trio.to_thread.run_sync(importlib.import_module, "helix_actors.mcp.client")
        async with trio.open_nursery() as nursery:
            for each in persona.mcp_servers:
                server = evolve(each, writes=each.writes or persona.tools is Tools.AUTO)
                parts = self._services, self._conversation.berth, server, nursery
                self._connections[server.name] = sdk.Connection(*parts)
            await self._stock(taken, nursery)
            yield
            nursery.cancel_scope.cancel()

    async def _stock(self, taken: Collection[str], background: trio.Nursery) -> None:
        listed: dict[str, list[ToolSpec]] = {}
        problems: dict[str, str] = {}

        async def start(name: str, connection: "Connection") -> None:
            try:
                listed[name] = await connection.tools()
            except HelixError as error:
                problems[name] = str(error)
                background.start_soon(self._await_recovery, connection)

        async with trio.open_nursery() as nursery:
            for name, connection in self._connections.items():
                nursery.start_soon(start, name, connection)
        for name, connection in self._connections.items():
            if why := problems.get(name) or self._add(connection.server, listed[name], taken):
                await self._tell(name, self._safe(why))

    def _add(self, server: McpServer, listed: list[ToolSpec], taken: Collection[str]) -> str | None:
        """Say why not, if they cannot be offered."""
        tools = {tool.name: tool for tool in listed}
        wanted = sorted(tools) if server.tools is None else server.tools
        if unknown := [name for name in wanted if name not in tools]:
            return f"it has no tool {unknown[0]}; {nearest(unknown[0], tools)}"
        if len(self.offers) + len(wanted) > mcp.MOST_TOOLS:
            return f"with its {len(wanted)} tools there are over {mcp.MOST_TOOLS}; pick its `tools`"
        redact = self._services.credentials.redact
        for tool in (tools[name] for name in wanted):
            schema = json.loads(redact(json.dumps(tool.schema)))
            clean = ToolSpec(tool.name, redact(tool.description), schema)
            offer = mcp.offer(server, clean, {*taken, *self.offers})
            self.offers[offer.spec.name] = offer
        return None

    async def _await_recovery(self, connection: "Connection") -> None:
        seconds = _FIRST_RETRY_SECONDS
        while not self.is_stale:
            await trio.sleep(seconds)
            try:
                await connection.tools()
                self.is_stale = True
            except HelixError:
                seconds = min(seconds * 2, _LAST_RETRY_SECONDS)

    async def _tell(self, server: str, why: str) -> None:
        services, conversation = self._services, self._conversation
        detail = f"{server}: {why}"
        services.journal.record("mcp.left_out", conversation.seat, detail, level=logging.WARNING)
        await services.db.run(turns.tell_waiting, [conversation.id], mcp.left_out(server, why))
        (self._root / OUTBOX).tell(Flush())

    def _safe(self, text: str) -> str:
        return mcp.abridged(self._services.credentials.redact(storable(text)))
