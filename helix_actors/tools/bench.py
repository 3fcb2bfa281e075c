"""A conversation's workbench: the tools and the people that its model can turn to in mid-turn."""

import logging
import secrets
import traceback
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import trio
from pydantic import ValidationError

from helix_actors.errors import HelixError
from helix_actors.mcp.rack import Rack
from helix_actors.services import Services
from helix_actors.store.conversations import Conversation, Turn
from helix_actors.tools import council, work
from helix_actors.tools.asking import Asking
from helix_actors.tools.basics import AskPeople, ReadFile, RunCommand
from helix_actors.tools.history import ReadThread, Search
from helix_actors.tools.library import CompareVersions, ListLibrary, ReadLibrary
from helix_actors.tools.publish import Publish
from helix_actors.tools.tool import Context, Tool, spec_of
from protocols.persona import Persona
from protocols.requests import Decision, Permission, Question
from protocols.text import storable
from protocols.tools import ToolSpec
from protocols.transcript import Progress, Record
from protocols.vendor import Tools, Vendor
from supervisors import Ref

_FOR_EVERY_SEAT = (Search, ReadThread, ListLibrary, ReadLibrary, CompareVersions, Publish)
_MOST_REQUESTS = 8
"""At once, from one turn."""


class Bench:
    def __init__(
        self,
        services: Services,
        root: Ref,
        vendor: Vendor | None,
        policy: Tools,
        conversation: Conversation,
    ) -> None:
        self.rack = Rack(services, root, conversation)
        self.token = secrets.token_urlsafe(24)
        self.listed = trio.Event()
        self.turn: Turn | None = None
        self.progress: Callable[[], Progress] = lambda: Progress("")
        self.askings: list[Asking] = []
        self._services, self._root = services, root
        self._vendor, self._policy = vendor, policy
        self._calls: set[trio.CancelScope] = set()
        own = council.TOOLS if conversation.council_id else work.TOOLS.get(conversation.phase, ())
        self._tools = {tool.name: tool for tool in (*own, *tools_for(vendor, policy))}

    @property
    def tools(self) -> Sequence[ToolSpec]:
        offers = self.rack.offers.values()
        return [*map(spec_of, self._tools.values()), *(offer.spec for offer in offers)]

    @contextmanager
    def serving(self, turn: Turn, progress: Callable[[], Progress]) -> Iterator[None]:
        self.turn, self.progress = turn, progress
        try:
            yield
        finally:
            self.turn = None
            for call in self._calls:
                call.cancel()

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        with self._during_turn() as turn:
            if name in self.rack.offers:
                return await self.rack.call(name, arguments, self._ask)
            context = Context(self._services, self._root, turn, self._ask)
            result = await self._own_tool(name, arguments).run(context)
            return self._services.credentials.redact(storable(result))
        raise HelixError("the turn has ended")

    def _own_tool(self, name: str, arguments: dict[str, Any]) -> Tool:
        if name not in self._tools:
            names = ", ".join(tool.name for tool in self.tools)
            raise HelixError(f"there is no such tool; there are: {names}")
        try:
            return self._tools[name].model_validate(arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise HelixError(f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}") from None

    async def hook(self, body: Record) -> Record:
        assert self._vendor
        if (request := self._vendor.request_in(body)) is None:
            return self._vendor.respond(body, None)
        decision = Decision(False, "The turn has ended.")
        try:
            with self._during_turn():
                decision = await self._ask(request)
        except HelixError as error:
            decision = Decision(False, str(error))
        return self._vendor.respond(body, decision)

    async def _ask(self, request: Permission | Question) -> Decision:
        assert self.turn
        if isinstance(request, Permission) and self._policy is not Tools.ASK:
            return Decision(self._policy is Tools.AUTO, "This seat may only talk.")
        if len(self.askings) >= _MOST_REQUESTS:
            return Decision(False, "Too many requests wait already. Ask again after those.")
        self.askings.append(asking := Asking(self._services, self._root, self.turn, request))
        try:
            return await asking.decide()
        finally:
            self.askings.remove(asking)

    @contextmanager
    def _during_turn(self) -> Iterator[Turn]:
        """The block is cancelled when the turn ends. A fault in it fails the call, not the turn."""
        if (turn := self.turn) is None:
            raise HelixError("no request is under way")
        with trio.CancelScope() as call:
            self._calls.add(call)
            try:
                yield turn
            except HelixError:
                raise
            except Exception as error:
                detail, seat = traceback.format_exc(), turn.conversation.seat
                self._services.journal.record("tool.crashed", seat, detail, turn.id, logging.ERROR)
                raise HelixError(f"Helix itself failed ({type(error).__name__})") from error
            finally:
                self._calls.remove(call)


@asynccontextmanager
async def open_bench(
    services: Services,
    root: Ref,
    conversation: Conversation,
    vendor: Vendor | None,
    persona: Persona,
) -> AsyncIterator[Bench]:
    bench = Bench(services, root, vendor, persona.tools, conversation)
    async with bench.rack.stocked(persona, [tool.name for tool in bench.tools]):
        yield bench


def tools_for(vendor: Vendor | None, policy: Tools) -> Iterator[type[Tool]]:
    """Helix makes up for what the provider lacks."""
    yield from _FOR_EVERY_SEAT
    if not (vendor and vendor.asks_natively):
        yield AskPeople
    if policy is not Tools.NONE and not (vendor and vendor.reads_natively):
        yield ReadFile
    if policy is not Tools.NONE and not vendor:
        yield RunCommand
