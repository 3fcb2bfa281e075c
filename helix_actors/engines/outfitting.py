"""Puts together what a conversation runs on: its working directory, its tools and its engine."""

from contextlib import AsyncExitStack

import trio
from attrs import evolve, frozen

from helix_actors.engines import launcher
from helix_actors.engines.caller import Caller
from helix_actors.engines.engine import Engine, TellRoom
from helix_actors.engines.pair import Pair
from helix_actors.errors import HelixError
from helix_actors.machines import staging
from helix_actors.services import Services
from helix_actors.store.conversations import Conversation
from helix_actors.tools.bench import open_bench
from helix_actors.workspaces.entry import furnish
from protocols import notices
from protocols.git import veiled_from
from protocols.persona import Persona
from protocols.vendor import Tools
from protocols.vendors import LOCAL
from supervisors import Supervisor

_SILENT_SECONDS = 10


@frozen
class Outfitter:
    _owner: Supervisor
    _services: Services
    _account: str
    _opened: AsyncExitStack
    """Keeps what is opened here for as long as the owner lives."""
    _tell_room: TellRoom

    async def engine(self, conversation: Conversation, persona: Persona, *, resume: bool) -> Engine:
        services, account, root = self._services, self._account, self._owner.root
        settings = services.config.accounts[account]
        if briefing := await self._furnish(conversation, settings.provider, persona.tools):
            persona = evolve(persona, instructions=f"{briefing}\n\n{persona.instructions}".strip())
        if not await services.machine(conversation.workspace).run(staging.can_confine):
            persona = evolve(persona, tools=Tools.NONE)
        bench = await self._opened.enter_async_context(
            open_bench(services, root, conversation, settings.vendor, persona)
        )
        link = self._opened.enter_context(services.benches.holding(bench))
        if settings.vendor is None:
            past = launcher.past_of(conversation, LOCAL, resume=resume)
            place = await services.here.run(staging.place, past, LOCAL)
            parts = services, conversation, account, persona, bench, self._tell_room
            return Caller(root, *parts, place)
        start = await launcher.prepare(
            services, conversation, account, persona, link, resume=resume
        )
        return Pair(self._owner, services, conversation.seat, start, bench, self._tell_room)

    async def _furnish(self, conversation: Conversation, provider: str, tools: Tools) -> str:
        """A first clone may take an hour, so the room is told what it is waiting for."""
        if not conversation.workspace:
            return ""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._explain_wait)
                briefing = await furnish(self._services, conversation, veiled_from(provider, tools))
                nursery.cancel_scope.cancel()
        except* HelixError as errors:
            raise errors.exceptions[0] from None
        return briefing

    async def _explain_wait(self) -> None:
        await trio.sleep(_SILENT_SECONDS)
        with trio.CancelScope(shield=True):  # a notice that is stored must be flushed
            await self._tell_room(notices.checking_out())
