"""One channel: captures its posts and fills the mailboxes, through one serial task.

A room catches up before it takes a live post, at its start and after every gap, so posts are
committed in the order in which they were written.
"""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NoReturn

import trio
from attrs import evolve

from helix_actors.actors.messages import (
    COUNCILS,
    HERALD,
    INDEXER,
    KEEPER,
    OUTBOX,
    SEATS,
    STEWARD,
    CatchUp,
    CaughtUp,
    Flush,
    Mail,
    Pause,
    Pending,
    Recheck,
    Sighted,
    Stir,
    Summon,
    ThreadGrew,
    TurnStopped,
)
from helix_actors.bell import Bell
from helix_actors.capture.intake import Intake
from helix_actors.chat.interface import ChatRefused, History, Presence
from helix_actors.services import Services
from helix_actors.store import overflows, posts, rooms, turns
from protocols.chat import AuthorKind, Post
from protocols.routing import end_of_history
from supervisors import Actor

_BACKLOG_LIMIT = 10_000
_RECENT_LIMIT = 512
_BATCH = 500
_GATHER_SECONDS = 0.05
_FLOOD = 500
"""Posts between two rechecks. Not many more, and a catch-up has to read the whole history."""


class Room(Actor):
    def __init__(self, services: Services, channel_id: str, queue: trio.CapacityLimiter) -> None:
        self._services = services
        self._channel_id = channel_id
        self._queue, self._queueing = queue, trio.CancelScope()
        self._intake: Intake | None = None
        self._behind = True
        self._heard = 0
        self._backlog: list[Post] = []
        self._recent: dict[tuple[str, int, bool], None] = {}
        self._askers: list[CaughtUp] = []
        self._pauses: list[Pause] = []
        self._bell, self._gathering = Bell(), trio.CancelScope()

    def start(self) -> None:
        self.ready()
        self.spawn(self._run)

    def receive(self, message: object) -> None:
        match message:
            case Post() if len(self._backlog) < _BACKLOG_LIMIT:
                if self._is_news(message):
                    self._backlog.append(message)
                    self._heard += 1
            case Recheck():  # mentions would wait for it, so a flooded room lets it pass
                self._behind |= self._heard < _FLOOD
                self._heard = 0
            case CatchUp(str(seat)) if self._intake and seat not in self._intake.room.conversations:
                pass  # its members' connections have missed nothing
            case Post() | CatchUp():  # past the limit, the server's history is the queue
                self._behind = True
            case CaughtUp():
                self._askers.append(message)
            case Pause():
                self._pauses.append(message)
            case _:
                super().receive(message)
        if self._is_awaited:
            self._queueing.cancel()
        if not isinstance(message, Post) or "@" in message.text:
            self._gathering.cancel()
        self._bell.ring()

    def details(self) -> Mapping[str, object]:
        if self._intake is None:
            return {}
        room = self._intake.room
        return {"room": room.channel.name, "seats": list(room.conversations)}

    @property
    def _is_awaited(self) -> bool:
        return bool(self._backlog or self._askers or self._pauses)

    def _is_news(self, post: Post) -> bool:
        """Each seat's connection brings its own copy."""
        version = post.id, post.edited_at, post.deleted
        if version in self._recent:
            return False
        self._recent[version] = None
        if len(self._recent) > _RECENT_LIMIT:
            del self._recent[next(iter(self._recent))]
        return True

    async def _run(self) -> NoReturn:
        while True:
            if self._behind:
                async with self._in_turn():
                    self._behind = False
                    await self._catch_up()
            elif self._askers:
                self._askers.pop().reply(None)
            elif self._backlog:
                batch, self._backlog = self._backlog, []
                self._gathering = trio.CancelScope()
                if await self._capture(batch, live=True):
                    with self._gathering:  # or a flood would cost a commit for every post
                        await trio.sleep(_GATHER_SECONDS)
            elif self._pauses:
                (pause := self._pauses.pop()).reply(None)
                await pause.over.wait()
                self._behind |= pause.then_catch_up
            else:
                self.proven()
                await self._bell.wait()

    @asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[None]:
        """Rooms fall behind all at once. Only one that somebody waits for may skip the queue."""
        async with AsyncExitStack() as held:
            if not self._is_awaited:
                with trio.CancelScope() as self._queueing:
                    await held.enter_async_context(self._queue)
            yield

    async def _catch_up(self) -> None:
        db, self._intake = self._services.db, None
        if found := await self._read():
            await self._take_history(*found)
        else:
            await db.run(rooms.seat, self._channel_id, (), 0)
        await db.run(turns.stop_outsiders, self._channel_id)
        if self._intake and self._intake.room.archived_with:  # for a post that raced the archiving
            await db.run(turns.stop_archived, [self._channel_id])
        self._repeat_hints(await db.run(rooms.loose_ends, self._channel_id))

    def _repeat_hints(self, ends: rooms.LooseEnds) -> None:
        """An earlier life may have died between a commit and its hints."""
        for seat in ends.seats:
            (self.root / SEATS / seat).tell(Mail())
        if ends.has_councils:
            (self.root / COUNCILS).tell(Summon())
        if ends.has_unsent:
            (self.root / OUTBOX).tell(Flush())
        for backlog in (KEEPER, STEWARD) if ends.has_backlog else ():
            (self.root / backlog).tell(Pending(self._channel_id))

    async def _read(self) -> tuple[Presence, History] | None:
        """Nothing, if no seat is in the channel or can read it."""
        chat, seats = self._services.chats.of(self._channel_id), self._services.config.seats
        if (presence := await chat.presence(self._channel_id, seats)) is None:
            return None
        watermark = await self._services.db.run(rooms.watermark, self._channel_id)
        try:
            history = await chat.history(presence.reader, self._channel_id, watermark)
        except ChatRefused:
            if await chat.presence(self._channel_id, seats) not in (presence, None):
                raise  # the reader has just left, and another seat can take over
            return None
        if history.posts.ids:  # a seat may have been invited, and mentioned, while those were read
            presence = await chat.presence(self._channel_id, seats)
        return (presence, history) if presence else None

    async def _take_history(self, presence: Presence, history: History) -> None:
        db, landmarks = self._services.db, history.posts.landmarks
        room = await db.run(rooms.enter, presence.channel, presence.members)
        if not room.was_attended:
            marks = room.history_ms, room.mapped_ms
            until = end_of_history(room.channel.kind, landmarks, presence.members, *marks)
            room = evolve(room, history_ms=until)
        await db.run(rooms.seat, self._channel_id, presence.members, room.history_ms or 0)
        self._intake = Intake(self._services, self.root, room, presence.reader, landmarks)
        await db.run(overflows.tell, room.id)
        if history.whole:
            await db.run(posts.keep_only, room.id, history.posts.ids)
        await db.run(turns.close_ended, room.id, self._intake.endings)
        for page in history.posts.pages():
            await self._capture(page, live=False)
        await db.run(turns.close_ended, room.id, self._intake.endings)  # and an old `retry`'s too
        await db.run(rooms.advance, room.id, history.through_ms)

    async def _capture(self, batch: Sequence[Post], *, live: bool) -> bool:
        """Say whether it was all chatter."""
        if (intake := self._intake) is None:
            return False
        is_chatter = True
        for start in range(0, len(batch), _BATCH):
            async for arrivals in intake.arrivals(batch[start : start + _BATCH], live=live):
                run, capacity = self._services.db.run, self._services.capacity
                if await run(posts.capture, intake.room.id, arrivals, capacity, live=live):
                    (self.root / OUTBOX).tell(Flush())
                for arrival in arrivals:
                    self._tell_seats(arrival, intake.room)
                    self._announce(arrival)
                    is_chatter &= arrival.is_chatter
        (self.root / INDEXER).tell(Stir())
        return is_chatter

    def _tell_seats(self, arrival: posts.Arrival, room: rooms.Room) -> None:
        for seat, conversation_id in room.conversations.items():
            if conversation_id in arrival.asks or arrival.retries:
                (self.root / SEATS / seat).tell(Mail(conversation_id))
            if conversation_id in arrival.stops or conversation_id in arrival.renewals:
                stopped = TurnStopped(conversation_id, arrival.stops.get(conversation_id))
                (self.root / SEATS / seat).tell(stopped)

    def _announce(self, arrival: posts.Arrival) -> None:
        if arrival.asks or not arrival.is_plain:
            (self.root / HERALD).tell(Stir())
        if arrival.notices or arrival.stops:
            (self.root / OUTBOX).tell(Flush())
        if arrival.is_for_council:
            (self.root / COUNCILS).tell(Summon())
        elif arrival.post.thread and arrival.post.author.kind is AuthorKind.HUMAN:
            (self.root / COUNCILS).tell(ThreadGrew(arrival.post.thread))
        if arrival.keeper:
            (self.root / KEEPER).tell(Pending(self._channel_id))
        if arrival.chores:
            (self.root / STEWARD).tell(Pending(self._channel_id))
        if arrival.post.key and not arrival.post.deleted:
            (self.root / OUTBOX).tell(Sighted(arrival.post))
