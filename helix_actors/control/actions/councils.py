"""Opening, steering and reading councils."""

import secrets
from functools import partial
from typing import Annotated, Any

import trio
from pydantic import AfterValidator, Field

from helix_actors.control.actions.group import (
    ActionGroup,
    Id,
    Limit,
    SeatName,
    Word,
    acting,
    find_room,
)
from helix_actors.council import calls, fitness
from helix_actors.council.reading import describe
from helix_actors.errors import HelixError
from helix_actors.store import councils, reports, rooms
from helix_actors.store.councils import Place
from protocols.council import events as e
from protocols.council import rules
from protocols.council.events import Goal
from protocols.council.state import Council
from protocols.council.words import PLAN_QUESTION
from protocols.replies import into_posts
from protocols.routing import speaker_among

_Role = Annotated[str, Field(max_length=2000), AfterValidator(lambda role: " ".join(role.split()))]
_CAPTURE_SECONDS = 30


class Councils(ActionGroup):
    prefix = "council."

    async def list(self, limit: Limit = 50) -> object:
        return await self._db.run(councils.listing, None, limit)

    async def show(self, council: Id) -> dict[str, Any]:
        return await describe(self._services, council)

    async def open(
        self,
        room: Word,
        question: Word,
        seats: dict[SeatName, _Role],
        documents: tuple[Word, ...] = (),
        turns: Annotated[int, Field(gt=0, le=1000)] | None = None,
        minutes: Annotated[float, Field(gt=0, le=100_000)] | None = None,
        tokens: Annotated[int, Field(gt=0, lt=2**53)] | None = None,
    ) -> object:
        """`seats` gives each seat's role, which may be empty."""
        services, given = self._services, {"turns": turns, "minutes": minutes, "tokens": tokens}
        chosen: dict[str, Any] = {name: limit for name, limit in given.items() if limit}
        limits = services.config.council_limits | chosen
        clean = services.chats.server.clean
        roles = {seat: clean(role) for seat, role in seats.items()}
        directive = e.Opened(acting.get(), clean(question), roles, documents=documents, **limits)
        found = find_room(room, await self._db.run(reports.list_rooms), "here")
        room_id = await self._db.run(rooms.id_of, found["id"])
        rules.admit(Council(), directive)  # before its thread is begun
        await fitness.check(
            services, Place(0, room_id, found["id"], room, ""), Council(), directive
        )
        return await self._direct(await self._begin_thread(found, directive), directive)

    async def pause(self, council: Id) -> object:
        return await self._direct(council, e.Paused(acting.get()))

    async def resume(self, council: Id) -> object:
        return await self._direct(council, e.Resumed(acting.get()))

    async def cancel(self, council: Id) -> object:
        return await self._direct(council, e.Cancelled(acting.get()))

    async def close_comments(self, council: Id) -> object:
        return await self._direct(council, e.CommentsClosed(acting.get()))

    async def add(self, council: Id, seat: SeatName, role: _Role = "") -> object:
        role = self._services.chats.server.clean(role)
        return await self._direct(council, e.Added(acting.get(), seat, role))

    async def remove(self, council: Id, seat: SeatName) -> object:
        return await self._direct(council, e.Removed(acting.get(), seat))

    async def reopen(self, council: Id, question: Word) -> object:
        question = self._services.chats.server.clean(question)
        return await self._direct(council, e.Reopened(acting.get(), question, Goal.OUTCOME))

    async def plan(self, council: Id) -> object:
        return await self._direct(council, e.Reopened(acting.get(), PLAN_QUESTION, Goal.PLAN))

    async def _direct(self, council: int, directive: e.Directive) -> object:
        if not isinstance(directive, e.Opened):
            await self.show(council)  # which refuses a number that is no council's
        await calls.ask(self._root, council, partial(calls.Direct, directive))
        return await self.show(council)

    async def _begin_thread(self, room: dict[str, Any], directive: e.Opened) -> int:
        chat, host = self._services.chats.of(room["id"]), speaker_among(room["seats"])
        asked = f"**{directive.by} asks a council:**\n\n{directive.question}"
        text, *_ = into_posts(asked, chat.post_length)
        post = await chat.send(host, room["id"], None, text, f"council-{secrets.token_hex(6)}")
        with trio.move_on_after(_CAPTURE_SECONDS):
            while not (council := await self._db.run(councils.begin_at, room["id"], post)):  # noqa: ASYNC110
                await trio.sleep(0.005)
            return council
        raise HelixError("the room has not caught up, so no council was opened; see `helix status`")
