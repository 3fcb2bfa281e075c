"""One council. It decides nothing: it brings events to the rules, and has the clerk enter them.

All goes through one serial task, and no step waits for a model, so a slow seat delays no other.
"""

import math
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import cast

import trio
from attrs import evolve

from helix_actors.actors.messages import CHAT, ROOMS, Open, Pause, Review
from helix_actors.bell import Bell
from helix_actors.council import fitness
from helix_actors.council.calls import Brief, Direct, Speak
from helix_actors.council.clerk import Clerk
from helix_actors.council.pigeonhole import Pigeonhole
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import councils
from helix_actors.store.councils import Heard, Place
from protocols import notices
from protocols.council import briefing, rules, words
from protocols.council import events as e
from protocols.refusal import Refused
from supervisors import Actor, ActorGone, Ref

_TICK_SECONDS = 1
_WAITING_TICK_SECONDS = 0.1


class CouncilActor(Actor):
    def __init__(self, services: Services, place: Place, seating: trio.Lock) -> None:
        """All councils share `seating`, so that no two are promised the same terminal."""
        self._services, self._db, self._seating = services, services.db, seating
        self._place, self._id = place, place.id
        self._bell = Bell()
        self._requests: deque[Brief | Speak | Direct] = deque()
        self._pigeonholes: dict[str, Pigeonhole] = {}
        self._is_gone = False
        self._details: Mapping[str, object] = {}

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        if isinstance(message, Brief | Speak | Direct):
            self._requests.append(message)
        elif not isinstance(message, Review):
            super().receive(message)
        self._bell.ring()

    def details(self) -> Mapping[str, object]:
        return self._details

    async def _run(self) -> None:
        self._clerk = clerk = await Clerk.open(self._services, self.root, self._place)
        if self.predecessor:  # it may have died between a commit and its hints
            await clerk.hint_all()
        while True:
            await self._hear()
            for _ in range(len(self._requests)):  # later ones must not keep the limits waiting
                await self._serve(self._requests.popleft())
                if rules.may_close(clerk.council):
                    break
            await self._advance()
            await clerk.wind_up()
            self.proven()
            council, room = clerk.council, self._place.room
            self._details = {"room": room, "phase": council.phase, "version": council.version}
            if not (self._requests or await self._is_rung() or council.is_sitting):
                return self.finish()

    async def _is_rung(self) -> bool:
        is_waiting = rules.may_close(self._clerk.council)
        with trio.move_on_after(_WAITING_TICK_SECONDS if is_waiting else _TICK_SECONDS) as tick:
            await self._bell.wait()
        return not tick.cancelled_caught

    async def _hear(self) -> None:
        hearing = await self._db.run(councils.hear, self._place)
        self._is_gone = hearing.is_gone
        if hearing.is_gone and self._clerk.council.is_sitting:
            await self._clerk.enter(e.Cancelled("whoever deleted its opening post"))
        for heard in hearing.posts:
            await self._consider(heard)
        if hearing.summoned:
            await self._db.run(councils.mark_attended, self._id, hearing.summoned)

    async def _consider(self, heard: Heard) -> None:
        """A post that was meant for the council alone is never dropped without a word."""
        try:
            if await self._take(event := self._event_in(heard), heard):
                return
            is_lost = heard.routing == councils.COMMENT and not heard.post.edited_at
            why = notices.comments_closed() if is_lost else None
            if isinstance(event, e.Directive):
                why = notices.so_already()
        except Refused as refusal:
            why = notices.council_refused(str(refusal))
        await self._clerk.pass_over(heard, why)

    def _event_in(self, heard: Heard) -> e.Directive | e.Commented | None:
        config = self._services.config
        match words.meaning(heard.post, config.seats):
            case e.Commented() as comment:
                return comment
            case _ if heard.routing != councils.DIRECTIVE:
                return None  # the room has refused it
            case words.Summons(question, roles):
                return e.Opened(heard.post.author.name, question, roles, **config.council_limits)
            case words.Unclear() | None:
                return None
            case directive:
                return directive

    async def _take(
        self, event: e.Directive | e.Commented | e.Move | None, source: Heard | None = None
    ) -> bool:
        """Say whether it changed anything."""
        council = self._clerk.council
        if not (event and (admitted := rules.admit(council, event))):
            return False
        if not isinstance(admitted, e.Directive):
            await self._clerk.enter(admitted, source)
            return True
        if self._is_gone:
            raise Refused("its opening post is deleted, or its room has moved")
        async with self._seating:
            await fitness.check(self._services, self._place, council, admitted)
            await self._clerk.enter(admitted, source)
        return True

    async def _serve(self, request: Brief | Speak | Direct) -> None:
        match request:
            case Brief(seat, remembers):
                request.reply(self._brief(seat, remembers))
            case Speak(seat, seen, move):
                request.reply(await self._speak(seat, seen, move))
            case Direct(directive):
                try:
                    await self._take(directive)
                except Refused as refusal:
                    request.refuse(HelixError(str(refusal)))
                request.reply(None)

    def _brief(self, seat: str, remembers: bool) -> str | None:
        council = self._clerk.council
        if not ((member := council.members.get(seat)) and member.is_busy):
            return None
        after = member.through if remembers and not member.missed else 0
        text, through = briefing.opening(council, self._clerk.record, seat, after)
        self._pigeonholes[seat] = Pigeonhole(through)
        return text

    async def _speak(self, seat: str, seen: int, move: e.Move | None) -> str:
        pigeonhole = self._pigeonhole(seat)
        if pigeonhole.unread:
            return "Refused: read on first.\n\n" * bool(move) + pigeonhole.take()
        seen, said = min(seen, pigeonhole.offered), []
        if isinstance(move, e.Challenged | e.Withdrew | e.Agreed):
            move = evolve(move, seen=seen)
        try:
            if move:
                said.append("Done." if await self._take(move) else "That changes nothing.")
        except Refused as refusal:
            said.append(briefing.refusal(self._clerk.council, refusal))
        news, through = briefing.news(self._clerk.council, self._clerk.record, seat, seen)
        pigeonhole.put("\n\n".join([*said, news]), through)
        return pigeonhole.take()

    def _pigeonhole(self, seat: str) -> Pigeonhole:
        """After a crash, only what the seat's finished turns brought is known to have been sent."""
        member = self._clerk.council.members.get(seat)
        known = member.through if member and not member.missed else 0
        return self._pigeonholes.setdefault(seat, Pigeonhole(known))

    async def _advance(self) -> None:
        clerk = self._clerk
        if rules.may_close(clerk.council):
            await self._close()
        if busy := [seat for seat, member in clerk.council.members.items() if member.is_busy]:
            for rest in await self._db.run(councils.rests, self._id, busy):
                offered = self._pigeonhole(rest.seat).offered
                through = offered if rest.answered else clerk.council.last
                await clerk.enter(e.Rested(rest.seat, through, rest.tokens, not rest.answered))
        spending = await self._spending()
        for event in rules.due(clerk.council, time.time(), caught_up=False, spending=spending):
            await clerk.enter(event)

    async def _spending(self) -> int:
        """The tokens that the record lacks: of turns under way, or cut short by a directive."""
        council, tokens = self._clerk.council, 0
        sitting = self._clerk.record[council.began_after :]
        if any(isinstance(event, e.Paused | e.Removed) for event in sitting):
            tokens = await self._db.run(councils.tokens_spent, self._id, council) - council.tokens
        # Last, or a turn that ended meanwhile would count twice.
        return tokens + self._services.benches.spending(self._id)

    async def _close(self) -> None:
        """With the room caught up and held still, so that no word from a person can be missed."""
        room, over = self.root / ROOMS / self._place.channel, trio.Event()
        (self.root / ROOMS).tell(Open(self._place.channel))
        try:
            with suppress(ActorGone), trio.move_on_after(_TICK_SECONDS) as waiting:
                # First, since a socket that came back during the pause would hide its gap.
                if not await self._is_connected(room):
                    return
                await room.ask(Pause(over))
                waiting.deadline = math.inf
                await self._hear()
                caught_up = await self._is_connected(room)
                if rules.due(self._clerk.council, time.time(), caught_up=caught_up) == [e.Closed()]:
                    await self._clerk.enter(e.Closed())
        finally:
            over.set()

    async def _is_connected(self, room: Ref) -> bool:
        """A room that no connection serves does not know that it is behind."""
        chat = self._services.chats.of(self._place.channel).name
        connections = await (self.root / CHAT / chat).snapshot()
        seats = cast(list[str], (await room.snapshot()).details.get("seats", []))
        return any(connections.at(seat).details.get("connected") for seat in seats)
