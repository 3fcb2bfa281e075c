"""Shows each turn's fate: reactions, typing, and posts that are edited in place.

It works from the database, a little behind the turns, so it delays no reply and a crash leaves
nothing stale.
"""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NoReturn, TypeVar

import trio

from helix_actors.actors.follower import Follower
from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.chat.interface import ChatRefused, ChatUnavailable
from helix_actors.services import Services
from helix_actors.store import outbox, requests, signs
from helix_actors.store.signs import Revision, Unfinished, Unshown
from protocols.notices import Notice
from protocols.signs import PROGRESS, REACTIONS, is_worth_a_post, queued, working

Sign = TypeVar("Sign", Unshown, Unfinished, Revision)

_GATHER_SECONDS = 0.2
"""A turn that is quicker than this shows only its end."""
_TICK_SECONDS = 3


class Herald(Follower):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._db, self._chats = services.db, services.chats
        self._away: set[tuple[str, str]] = set()
        """The servers and seats that have not answered in this round."""
        self._next_tick = 0.0
        self._typing: set[int] = set()

    async def follow(self) -> NoReturn:
        while True:
            self._away.clear()
            await self._void_abandoned()
            changed = await self._db.run(signs.unshown)
            if shown := [turn for turn in changed if await self._try(self._react, turn)]:
                await self._db.run(signs.record_shown, shown)
            unfinished = await self._db.run(signs.unfinished)
            await self._keep_up(unfinished)
            revisions = await self._db.run(signs.revisions)
            for revision in revisions:
                await self._try(self._edit, revision)
            self.proven()
            with trio.move_on_after(_TICK_SECONDS if unfinished or self._away else math.inf):
                if self._away or not (changed or revisions):  # each comes a batch at a time
                    await self.bell.wait()
            await trio.sleep(_GATHER_SECONDS)

    async def _void_abandoned(self) -> None:
        """Those that no task waits for. The database is read first, so a new one is spared."""
        codes = await self._db.run(requests.open_codes)
        if abandoned := codes - {asking.code for asking in self.services.benches.askings()}:
            await self._db.run(requests.void, abandoned)

    async def _try(self, show: Callable[[Sign], Awaitable[None]], sign: Sign) -> bool:
        """One seat's refused token, or one server's outage, holds up no other's signs."""
        if (who := (self._chats.of(sign.channel).name, sign.seat)) not in self._away:
            try:
                await show(sign)
            except ChatUnavailable:
                self._away.add(who)
        return who not in self._away

    async def _react(self, turn: Unshown) -> None:
        chat = self._chats.of(turn.channel)
        wanted = set() if turn.is_withdrawn else {REACTIONS[turn.state]}
        stale = {REACTIONS[state] for state in turn.marks} - wanted
        if turn.shown and turn.shown in turn.marks:
            wanted -= {REACTIONS[turn.shown]}
        with suppress(ChatRefused):
            for emoji in () if turn.is_gone else (*wanted, *stale):
                await chat.react(turn.seat, turn.post, emoji, present=emoji in wanted)

    async def _edit(self, revision: Revision) -> None:
        with suppress(ChatRefused):
            await self._chats.of(revision.channel).edit(revision.seat, revision.post, revision.text)
        await self._db.run(signs.record_revised, revision)

    async def _keep_up(self, unfinished: list[Unfinished]) -> None:
        if is_tick := trio.current_time() >= self._next_tick:
            self._next_tick, self._typing = trio.current_time() + _TICK_SECONDS, set()
        for turn in unfinished:
            bench = self.services.benches.of_turn(turn.turn_id)
            if bench and not bench.askings and turn.turn_id not in self._typing:
                self._typing.add(turn.turn_id)
                await self._try(self._type, turn)
            # A council has one status post for all its turns.
            if is_tick and not turn.in_council and (text := self._progress(turn)):
                await self._show_progress(turn, text)

    async def _type(self, turn: Unfinished) -> None:
        with suppress(ChatRefused):
            await self._chats.of(turn.channel).show_typing(turn.seat, turn.channel, turn.thread)

    def _progress(self, turn: Unfinished) -> str | None:
        patience = self.services.config.limits.progress_seconds
        if not (bench := self.services.benches.of_turn(turn.active_id)):
            return None  # after a restore, the chat may yet show that it has ended
        if turn.ahead:
            is_due = turn.has_post or turn.seconds >= patience
            return queued(turn.ahead, turn.working_for) if is_due else None
        now, waiting = bench.progress(), bool(bench.askings)
        if not turn.has_post and (
            waiting or not is_worth_a_post(turn.seconds, patience, now.steps)
        ):
            return None
        doing = self.services.credentials.redact(now.doing)
        return working(turn.seconds, now.steps, doing, waiting)

    async def _show_progress(self, turn: Unfinished, text: str) -> None:
        if turn.has_post:
            await self._db.run(signs.revise, turn.progress_key, text)
        else:
            notice = Notice(f"{PROGRESS}-{turn.retries}", text)
            await self._db.run(outbox.add_notice, turn.post_id, turn.seat, notice)
            (self.root / OUTBOX).tell(Flush())
