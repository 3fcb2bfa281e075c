"""Sends what is owed to the chat: each post once, and each lane in order and on its own."""

import logging
import math
import random
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

import trio
from attrs import frozen

from helix_actors.actors.messages import PATIENT, Flush, Sighted
from helix_actors.chat.interface import ChatRefused, ChatUnavailable, TokenRejected
from helix_actors.services import Services
from helix_actors.store import outbox
from helix_actors.store.outbox import Lane, Parcel
from protocols import notices
from protocols.chat import Post
from supervisors import Actor

_TRIES = 6


@frozen
class _Owed:
    lanes: list[Lane]


@frozen
class _Emptied:
    lane: Lane


class Outbox(Actor):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._chat, self._db, self._journal = services.chat, services.db, services.journal
        self._sending: dict[Lane, bool] = {}
        """Whether more may have come since the lane's task began."""
        self._taken: deque[str] = deque(maxlen=256)
        """The latest keys. A search of the table can overtake the hint that brings a claim."""

    def start(self) -> None:
        self.ready()
        self.spawn(self._find_lanes)

    def receive(self, message: object) -> None:
        match message:
            case Flush(None):
                self.spawn(self._find_lanes)
            case Flush(Lane() as lane, claimed):
                self._flush(lane, claimed if claimed and claimed.key not in self._taken else None)
            case _Owed(lanes):
                for lane in lanes:
                    self._flush(lane)
            case _Emptied(lane):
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
        return _Owed(list(await self._db.run(outbox.lanes)))

    async def _empty(self, lane: Lane, claimed: Parcel | None) -> _Emptied:
        failures, warned_at = 0, math.inf
        while parcel := claimed or await self._db.run(outbox.claim, lane):
            claimed = None
            self._taken.append(parcel.key)
            try:
                await self._deliver(lane, parcel)
            except ChatUnavailable as error:
                failures += 1
                if failures == 1:
                    await self._report_delay(lane, parcel, error)
                if failures < warned_at and failures % _TRIES == 0:
                    warned_at = failures if await self._warn(lane, parcel) else math.inf
                if failures < warned_at + _TRIES:
                    await trio.sleep(PATIENT.backoff.delay(failures, random.random()))
                    continue
                await self._abandon(lane, parcel, error)
            failures, warned_at = 0, math.inf
        self.proven()
        return _Emptied(lane)

    async def _deliver(self, lane: Lane, parcel: Parcel) -> None:
        try:
            post_id = await self._look_up(lane, parcel) if parcel.sends > 1 else None
            post_id = post_id or await self._chat.send(
                lane.seat, lane.channel, parcel.thread, parcel.text, parcel.key
            )
        except ChatRefused as refusal:
            await self._find_another_place(lane, parcel, refusal)
        else:
            await self._record(lane.seat, parcel.key, post_id)

    async def _look_up(self, lane: Lane, parcel: Parcel) -> str | None:
        """Find the post that an earlier send may have made. A deleted one counts."""
        history = await self._chat.history(lane.seat, lane.channel, parcel.after_ms)
        return next((post.id for post in history.posts if post.key == parcel.key), None)

    async def _find_another_place(self, lane: Lane, parcel: Parcel, refusal: ChatRefused) -> None:
        """Out of a thread that is gone, then to the asker directly, and only then nowhere."""
        self._journal.record("outbox.refused", lane.seat, str(refusal), level=logging.WARNING)
        if parcel.thread:
            await self._db.run(outbox.leave_thread, parcel.key)
            return
        if not parcel.rerouted:
            owed = await self._db.run(outbox.owed_to, parcel.key)
            with suppress(ChatRefused):
                direct = await self._chat.direct_channel(lane.seat, owed.author_id)
                await self._db.run(outbox.reroute, parcel.key, direct, notices.rerouted(owed.room))
                self.ref.tell(Flush(Lane(direct, lane.seat)))
                return
        await self._abandon(lane, parcel, refusal)

    async def _abandon(self, lane: Lane, parcel: Parcel, why: Exception) -> None:
        await self._db.run(outbox.abandon, parcel.key, str(why))
        self._journal.record("outbox.abandoned", lane.seat, parcel.key, level=logging.ERROR)

    async def _warn(self, lane: Lane, parcel: Parcel) -> bool:
        """If other words get through, the trouble is this post, as with a firewall's filter."""
        with suppress(ChatRefused, ChatUnavailable):
            text, key = notices.UNDELIVERABLE, f"{parcel.key}:warning"
            return bool(await self._chat.send(lane.seat, lane.channel, parcel.thread, text, key))
        return False

    async def _report_delay(self, lane: Lane, parcel: Parcel, error: ChatUnavailable) -> None:
        self._journal.record("outbox.delayed", lane.seat, str(error), level=logging.WARNING)
        if not isinstance(error, TokenRejected):
            return
        others = self._services.config.seats.keys() - {lane.seat}
        with suppress(ChatUnavailable):
            if presence := await self._chat.presence(lane.channel, others):
                owed = await self._db.run(outbox.owed_to, parcel.key)
                notice = notices.cannot_post(lane.seat)
                await self._db.run(outbox.add_notice, owed.post_id, presence.reader, notice)
                self.ref.tell(Flush(Lane(lane.channel, presence.reader)))

    async def _check_sighting(self, post: Post) -> None:
        assert post.key
        await self._record(post.author.name, post.key, post.id)

    async def _record(self, seat: str, key: str, post_id: str) -> None:
        """A send that stalled for long enough can land after its repeat. One copy stays."""
        if await self._db.run(outbox.record_posted, key, post_id) not in (post_id, None):
            self._journal.record("outbox.duplicate", seat, post_id, level=logging.WARNING)
            with suppress(ChatRefused, ChatUnavailable):
                await self._chat.delete(seat, post_id)
