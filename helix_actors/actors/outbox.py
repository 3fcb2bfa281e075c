"""Sends what is owed to the chat: each post once, and each lane in order and on its own."""

import logging
import random
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

import trio
from attrs import define, frozen

from helix_actors.actors.messages import HERALD, PATIENT, Flush, Sighted, Stir
from helix_actors.chat.interface import ChatRefused, ChatUnavailable, TokenRejected
from helix_actors.library.dispatch import attach
from helix_actors.services import Services
from helix_actors.store import outbox
from helix_actors.store.outbox import Lane, Parcel
from protocols import notices
from protocols.chat import Post
from supervisors import Actor

_TRIES = 6
_RESPONSE_SECONDS = 0.25
"""A post is usually sighted just before the response to its own send."""


@frozen
class _Owed:
    lanes: list[Lane]


@frozen
class _Emptied:
    lane: Lane


@define
class _Streak:
    """The failed tries at one post."""

    failures: int = 0
    sends: int = 0
    """Those, since the last sign of an outage, in which the send itself failed."""
    warned: bool = False


class Outbox(Actor):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._chats, self._db, self._journal = services.chats, services.db, services.journal
        self._sending: dict[Lane, bool] = {}
        """Whether more may have come since the lane's task began."""
        self._taken: deque[str] = deque(maxlen=256)
        """The latest keys. A search of the table can overtake the hint that brings a claim."""
        self._recorded: deque[str] = deque(maxlen=256)
        """The latest posts."""

    def start(self) -> None:
        self.ready()
        self.coalesce(self._find_lanes)

    def receive(self, message: object) -> None:
        match message:
            case Flush(None):
                self.coalesce(self._find_lanes)
            case Flush(Lane() as lane, claimed):
                self._flush(lane, claimed if claimed and claimed.key not in self._taken else None)
            case _Owed(lanes):
                for lane in lanes:
                    self._flush(lane)
            case _Emptied(lane):
                (self.root / HERALD).tell(Stir())
                if self._sending.pop(lane):
                    self._flush(lane)
            case Sighted(post):
                self.spawn(self._check_sighting, post)
            case _:
                super().receive(message)

    def details(self) -> Mapping[str, object]:
        return {"sending": len(self._sending)}

    def _flush(self, lane: Lane, claimed: Parcel | None = None) -> None:
        if lane not in self._sending:
            self.spawn(self._empty, lane, claimed)
        self._sending[lane] = lane in self._sending

    async def _find_lanes(self) -> _Owed:
        return _Owed(await self._db.run(outbox.lanes))

    async def _empty(self, lane: Lane, claimed: Parcel | None) -> _Emptied:
        streak = _Streak()
        while parcel := claimed or await self._db.run(outbox.claim, lane):
            claimed = None
            self._taken.append(parcel.key)
            try:
                if not await self._deliver(lane, parcel, streak):
                    break
            except ChatUnavailable as error:
                if await self._should_wait(lane, parcel, streak, error):
                    await trio.sleep(PATIENT.backoff.delay(streak.failures, random.random()))
                    continue
                await self._set_aside(lane, parcel, error)
            streak = _Streak()
        self.proven()
        return _Emptied(lane)

    async def _deliver(self, lane: Lane, parcel: Parcel, streak: _Streak) -> bool:
        """Say whether the lane may hold more."""
        seat, channel, post_id = lane.seat, lane.channel, None
        chat = self._chats.of(channel)
        sends, streak.sends = streak.sends, 0  # a look-up that fails shows an outage
        try:
            if parcel.sends > 1:
                post_id = await chat.find(seat, channel, parcel.key, parcel.after_ms)
            streak.sends = sends + 1
            if post_id is None:
                text, files = await attach(self._services, lane, parcel)
                post_id = await chat.send(seat, channel, parcel.thread, text, parcel.key, files)
        except ChatRefused as refusal:
            await self._find_another_place(lane, parcel, refusal)
            return True
        return await self._record(lane, parcel.key, post_id)

    async def _should_wait(
        self, lane: Lane, parcel: Parcel, streak: _Streak, error: ChatUnavailable
    ) -> bool:
        """Wait out an outage, but not a post that the server alone of all others will not take."""
        streak.failures += 1
        if streak.failures == 1:
            await self._report_delay(lane, parcel, error)
        if streak.sends and (streak.warned or parcel.was_set_aside):
            return False
        streak.warned = streak.sends >= _TRIES and await self._warn(lane, parcel)
        return True

    async def _find_another_place(self, lane: Lane, parcel: Parcel, refusal: ChatRefused) -> None:
        """Out of a thread that is gone, then to the asker directly, and only then nowhere."""
        self._journal.record("outbox.refused", lane.seat, str(refusal), level=logging.WARNING)
        if parcel.thread:
            await self._db.run(outbox.leave_thread, parcel.key)
            return
        if not parcel.rerouted:
            owed = await self._db.run(outbox.owed_to, parcel.key)
            with suppress(ChatRefused):
                direct = await self._chats.of(lane.channel).direct_channel(
                    lane.seat, owed.author_id
                )
                await self._db.run(outbox.reroute, parcel.key, direct, notices.rerouted(owed.room))
                self.ref.tell(Flush(Lane(direct, lane.seat)))
                return
        await self._set_aside(lane, parcel, refusal)

    async def _set_aside(self, lane: Lane, parcel: Parcel, why: Exception) -> None:
        if await self._db.run(outbox.set_aside, parcel.key, str(why)):
            self._journal.record("outbox.set_aside", lane.seat, parcel.key, level=logging.ERROR)

    async def _warn(self, lane: Lane, parcel: Parcel) -> bool:
        """If other words get through, the trouble is this post, as with a firewall's filter."""
        with suppress(ChatRefused, ChatUnavailable):
            text, key = notices.UNDELIVERABLE, f"{parcel.key}:warning"
            chat = self._chats.of(lane.channel)
            return bool(await chat.send(lane.seat, lane.channel, parcel.thread, text, key))
        return False

    async def _report_delay(self, lane: Lane, parcel: Parcel, error: ChatUnavailable) -> None:
        self._journal.record("outbox.delayed", lane.seat, str(error), level=logging.WARNING)
        if not isinstance(error, TokenRejected):
            return
        others = self._services.config.seats.keys() - {lane.seat}
        with suppress(ChatUnavailable):
            if presence := await self._chats.of(lane.channel).presence(lane.channel, others):
                owed = await self._db.run(outbox.owed_to, parcel.key)
                notice = notices.cannot_post(lane.seat)
                await self._db.run(outbox.add_notice, owed.post_id, presence.reader, notice)
                self.ref.tell(Flush(Lane(lane.channel, presence.reader)))

    async def _check_sighting(self, post: Post) -> None:
        assert post.key
        await trio.sleep(_RESPONSE_SECONDS)
        if post.id not in self._recorded:
            await self._record(Lane(post.channel_id, post.author.name), post.key, post.id)

    async def _record(self, lane: Lane, key: str, post_id: str) -> bool:
        """Say whether the lane holds more."""
        first, has_more = await self._db.run(outbox.record_posted, lane, key, post_id)
        self._recorded.append(post_id)
        # A send that stalled for long enough can land after its repeat. One copy stays.
        if first not in (post_id, None):
            self._journal.record("outbox.duplicate", lane.seat, post_id, level=logging.WARNING)
            with suppress(ChatRefused, ChatUnavailable):
                await self._chats.of(lane.channel).delete(lane.seat, post_id)
        return has_more
