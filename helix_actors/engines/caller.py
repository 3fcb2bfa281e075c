"""A conversation with a local model. Helix writes the transcript that a vendor's program would."""

import json
import uuid
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing, closing
from datetime import UTC, datetime
from pathlib import Path, PurePath

import trio

from helix_actors.actors import models
from helix_actors.engines.briefing import brief_for, with_files
from helix_actors.engines.engine import TICK, Engine, OnDelivery, TellRoom
from helix_actors.errors import HelixError
from helix_actors.local.diary import Diary
from helix_actors.local.endpoint import Endpoint
from helix_actors.local.exchange import Exchange
from helix_actors.machines import folders
from helix_actors.services import Services
from helix_actors.store.conversations import Conversation, Turn, Unseen
from helix_actors.tools.bench import Bench
from protocols import notices
from protocols.local import layout
from protocols.local.provider import COMPACTED, outcome_record, prompt_record
from protocols.local.window import DEFAULT_TOKENS, Line, Window
from protocols.local.wire import Completion, choose_model, offered
from protocols.persona import Persona
from protocols.prompt import Prompt
from protocols.transcript import Progress, Record, Trouble
from protocols.vendors import LOCAL, PROVIDERS
from supervisors import Ref

_BYTES_A_TOKEN = 32
"""More than a transcript can spend on one."""
_LEAST_FOR_TOOLS = 4096
_LOADING_SECONDS = 15
_CPU_URL = "http://localhost"


class Caller(Engine):
    def __init__(
        self,
        root: Ref,
        services: Services,
        conversation: Conversation,
        account: str,
        persona: Persona,
        bench: Bench,
        tell_room: TellRoom,
        place: tuple[Path, str | None],
    ) -> None:
        provider = PROVIDERS[LOCAL]
        self._profile, provider_id = place
        self._workspace = conversation.workspace
        self._settings = services.config.accounts[account]
        self._key = services.credentials.account(account, self._settings).api_key
        super().__init__(
            provider, bench, resumed=provider_id is not None, has_key=self._key is not None
        )
        self._provider_id = provider_id or str(uuid.uuid4())
        self._root, self._services, self._tell_room = root, services, tell_room
        self._model, self._persona = persona.model, persona
        role = services.config.seats[conversation.seat].role
        system = layout.instructions(conversation.seat, role, conversation.channel)
        self._system = provider.spell(f"{system}\n\n{persona.instructions}".strip())
        self._files: Sequence[PurePath] = ()
        self._endpoint: Endpoint | None = None
        self._window: Window | None = None

    async def open(self, stack: AsyncExitStack) -> None:
        self._stack = stack
        stack.callback(self._forget)
        self._diary = stack.enter_context(closing(Diary(self._profile, self._provider_id)))
        if self._settings.is_cpu:
            stack.enter_context(models.using(self._root, self._model))

    async def get_ready(self) -> Trouble | None:
        socket = await self._await_model() if self._settings.is_cpu else None
        if isinstance(socket, Trouble):
            return socket
        if self._endpoint is None:
            endpoint = Endpoint(self._settings.base_url or _CPU_URL, self._key, socket)
            endpoint.think(self._persona.thinking)
            self._endpoint = await self._stack.enter_async_context(aclosing(endpoint))
        return None if self._window else await self._measure(self._endpoint)

    async def write_prompt(self, turn: Turn, unseen: Unseen) -> Prompt:
        assert self._window
        brief = await with_files(self._services, turn, brief_for(self._services, turn, unseen))
        self._files = brief.files
        return layout.compose(brief, self._window)

    def remembers(self, turn: Turn) -> bool:
        return False

    def has_room_for(self, prompt: str) -> bool:
        assert self._window
        return self._window.has_room_for(prompt)

    def compact(self) -> None:
        assert self._window
        self._window = self._window.after(self._diary.add(COMPACTED))

    async def expect(self, prompt: str) -> int:
        self.progress, self.delivered_at = Progress(prompt), None
        return self._diary.offset

    async def see_through(self, on_delivery: OnDelivery) -> None:
        self._record(prompt_record(self._provider_id, self.progress.prompt))
        self.delivered_at = datetime.now(UTC)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._mind_the_wait, on_delivery, self.delivered_at)
            outcome = await self._ask()
            nursery.cancel_scope.cancel()
        self._record(outcome_record(outcome))

    def _forget(self) -> None:
        """An ended actor waits for the cycle collector, which counts objects and not their size."""
        self._window, self.progress = None, Progress("")

    async def _await_model(self) -> Path | Trouble:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._say_after, _LOADING_SECONDS, notices.loading())
            socket = await models.socket_of(self._root, self._model)
            nursery.cancel_scope.cancel()
        return socket

    async def _measure(self, endpoint: Endpoint) -> Trouble | None:
        """Ask the server for what the configuration leaves open."""
        name = None if self._settings.is_cpu else self._model
        model = choose_model(await endpoint.models(), name)
        if isinstance(model, Trouble):
            return model
        self._served = model.name
        size = self._settings.context_tokens or model.context_tokens or DEFAULT_TOKENS
        self._has_tools = size >= _LEAST_FOR_TOOLS and not self._settings.is_cpu
        tools = json.dumps(offered(self.bench.tools)) if self._has_tools else ""
        system = Line.of("system", self._system, beside=tools)
        if problem := layout.crowding(self._persona, system.size, size):
            raise HelixError(problem)
        self._window = Window(size, system).after(self._diary.last(size * _BYTES_A_TOKEN))
        return None

    async def _ask(self) -> Completion | Trouble:
        assert self._endpoint
        assert self._window
        machine, room = self._services.machine(self._workspace), self._window.spare * 2 // 3
        text, images = await machine.run(folders.enclose, self._files, room)
        enclosure = self.provider.spell(self._services.credentials.redact(text))
        bench = self.bench if self._has_tools else None
        exchange = Exchange(
            self._endpoint, self._served, self._window, bench, self._record, enclosure, images
        )
        return await exchange.run()

    def _record(self, record: Record) -> None:
        assert self._window
        entries = self._diary.add(record)
        self.progress, self._window = self.progress.after(entries), self._window.after(entries)

    async def _mind_the_wait(self, on_delivery: OnDelivery, delivered_at: datetime) -> None:
        await trio.sleep(TICK)
        await on_delivery(self.progress, delivered_at)
        patience = self._services.config.limits.silence_seconds
        seen = None
        while seen is not self.progress or self.bench.askings:
            seen = self.progress
            await trio.sleep(patience)
        await self._tell_room(notices.silent(patience))

    async def _say_after(self, seconds: float, notice: notices.Notice) -> None:
        await trio.sleep(seconds)
        await self._tell_room(notice)
