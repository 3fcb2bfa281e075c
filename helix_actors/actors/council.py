"""One council. It decides nothing: it brings events to the rules, and has the clerk enter them.

All goes through one serial task, and no step waits for a model, so a slow seat delays no other.
"""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

import trio
from attrs import evolve

from helix_actors.actors.messages import CHAT, OUTBOX, ROOMS, Flush, Open, Pause, Review
from helix_actors.bell import Bell
from helix_actors.council import fitness
from helix_actors.council.calls import Brief, Direct, Speak
from helix_actors.council.clerk import Clerk
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import councils, minutes
from protocols import notices
from protocols.chat import Post
from protocols.council import briefing, rules, words
from protocols.council import events as e
from protocols.council.rules import Refused
from supervisors import Actor, ActorGone

_TICK_SECONDS = 1
_WAITING_TICK_SECONDS = 0.1


class CouncilActor(Actor):
    def __init__(self, services: Services, council_id: int) -> None:
        self._services, self._db, self._id = services, services.db, council_id
        self._bell = Bell()
        self._requests: deque[Brief | Speak | Direct] = deque()
        self._offered: dict[str, int] = {}
        """The last event that each seat has been sent. It cannot have seen a later one."""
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
        place = await self._db.run(councils.place, self._id)
        assert place
        self._place = place
        loaded = await self._db.run(councils.load, self._id)
        self._clerk = clerk = Clerk(self._services, self.root, place, *loaded)
        while True:
            summoned = await self._hear()
            while self._requests and not rules.may_close(clerk.council):
                await self._serve(self._requests.popleft())
            await self._advance()
            self.proven()
            council = clerk.council
            self._details = {"room": place.room, "phase": council.phase, "version": council.version}
            if self._requests:
                await self._serve(self._requests.popleft())
                continue
            pause = _WAITING_TICK_SECONDS if rules.may_close(council) else _TICK_SECONDS
            with trio.move_on_after(pause) as quiet:
                await self._bell.wait()
            if quiet.cancelled_caught and not council.is_sitting:
                await self._db.run(councils.mark_attended, self._id, summoned)
                return self.finish()

    async def _hear(self) -> int:
        hearing = await self._db.run(councils.hear, self._place)
        self._is_gone = hearing.is_gone
        for post_id, revision, post in hearing.posts:
            why = None
            try:
                if await self._take(self._event_in(post), (post_id, revision)):
                    continue
            except Refused as refusal:
                why = await self._clerk.host(), notices.council_refused(str(refusal))
            await self._db.run(minutes.pass_over, self._id, (post_id, revision), why)
            (self.root / OUTBOX).tell(Flush())
        if hearing.is_gone and self._clerk.council.is_sitting:
            await self._clerk.enter(e.Cancelled("whoever deleted its opening post"))
        return hearing.summoned

    def _event_in(self, post: Post) -> e.Order | e.Commented | None:
        services = self._services
        match words.meaning(post, services.config.seats):
            case e.Commented() as comment:
                return comment
            case _ if post.author.name not in services.operators(post.channel_id):
                return None  # the room has told them
            case words.Summons(question, roles):
                return e.Opened(post.author.name, question, roles, **services.config.council_limits)
            case words.Unclear() | None:
                return None
            case order:
                return order

    async def _take(
        self, event: e.Order | e.Commented | e.Move | None, source: tuple[int, int] | None = None
    ) -> bool:
        """Say whether it changed anything."""
        council = self._clerk.council
        if not (event and (admitted := rules.admit(council, event))):
            return False
        if isinstance(admitted, e.Order):
            if self._is_gone and council.phase:
                raise Refused("its opening post is deleted, or its room has moved")
            await fitness.check(self._services, self._place, council, admitted)
        await self._clerk.enter(admitted, source)
        return True

    async def _serve(self, request: Brief | Speak | Direct) -> None:
        match request:
            case Brief(seat, remembers):
                request.reply(self._brief(seat, remembers))
            case Speak(seat, seen, move):
                request.reply(await self._speak(seat, seen, move))
            case Direct(order):
                try:
                    await self._take(order)
                except Refused as refusal:
                    request.refuse(HelixError(str(refusal)))
                request.reply(None)

    def _brief(self, seat: str, remembers: bool) -> str | None:
        council = self._clerk.council
        if not ((member := council.members.get(seat)) and member.is_busy):
            return None
        after = member.through if remembers and not member.missed else 0
        text, self._offered[seat] = briefing.opening(council, self._clerk.record, seat, after)
        return text

    async def _speak(self, seat: str, seen: int, move: e.Move | None) -> str:
        member = self._clerk.council.members.get(seat)
        offered = self._offered.get(seat, member.through if member and not member.missed else 0)
        seen, said = min(seen, offered), []
        if isinstance(move, e.Challenged | e.Withdrew | e.Agreed):
            move = evolve(move, seen=seen)
        try:
            if move:
                said.append("Done." if await self._take(move) else "That changes nothing.")
        except Refused as refusal:
            said.append(briefing.refusal(self._clerk.council, refusal))
        news, through = briefing.news(self._clerk.council, self._clerk.record, seat, seen)
        self._offered[seat] = max(offered, through)
        return "\n\n".join([*said, news])

    async def _advance(self) -> None:
        clerk = self._clerk
        if rules.may_close(clerk.council):
            await self._close()
        if busy := [seat for seat, member in clerk.council.members.items() if member.is_busy]:
            for rest in await self._db.run(councils.rests, self._id, busy):
                through = self._offered.get(rest.seat, 0) if rest.answered else clerk.council.last
                await clerk.enter(e.Rested(rest.seat, through, rest.tokens, not rest.answered))
        spending = self._services.benches.spending(self._id)
        for event in rules.due(clerk.council, time.time(), caught_up=False, spending=spending):
            await clerk.enter(event)

    async def _close(self) -> None:
        """With the room caught up and held still, so that no word from a person can be missed."""
        room, over = self.root / ROOMS / self._place.channel, trio.Event()
        (self.root / ROOMS).tell(Open(self._place.channel))
        try:
            with suppress(ActorGone), trio.move_on_after(_TICK_SECONDS) as waiting:
                await room.ask(Pause(over))
                waiting.deadline = float("inf")
                await self._hear()
                caught_up = await self._is_connected()
                if rules.due(self._clerk.council, time.time(), caught_up=caught_up) == [e.Closed()]:
                    await self._clerk.enter(e.Closed())
        finally:
            over.set()

    async def _is_connected(self) -> bool:
        """A room that no connection serves does not know that it is behind."""
        chat = self._services.chats.of(self._place.channel).name
        connections = await (self.root / CHAT / chat).snapshot()
        return any(connections.at(s).details.get("connected") for s in self._clerk.council.members)
