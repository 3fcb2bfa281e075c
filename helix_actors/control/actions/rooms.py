"""Listing rooms, and moving one to the other chat server."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Literal

import trio

from helix_actors.actors.messages import (
    OUTBOX,
    ROOMS,
    SEATS,
    CatchUp,
    Flush,
    Open,
    Pause,
    RoomMoved,
)
from helix_actors.control.actions.desk import Desk, Word, find_room
from helix_actors.errors import HelixError
from helix_actors.store import moving, reports
from protocols.chat import RoomKind
from supervisors import ActorGone

Listed = dict[str, Any]

_PATIENCE_SECONDS = 30
_RETRY_SECONDS = 0.05


class Rooms(Desk):
    prefix = "room."

    async def list(self) -> Sequence[Listed]:
        chats = self._services.chats
        found = await self._db.run(reports.list_rooms)
        return [{**room, "chat": chats.of(room["id"]).name} for room in found]

    async def move(
        self, room: Word, target: Word, to: Literal["mattermost", "built-in"] = "mattermost"
    ) -> object:
        if self._services.chats.mattermost is None:
            raise HelixError("there is only the built-in chat; run `helix init` for Mattermost")
        rooms = await self.list()
        old = find_room(room, [each for each in rooms if each["chat"] != to], "to move")
        new = find_room(target, [each for each in rooms if each["chat"] == to], f"in {to}")
        if (old["kind"] == RoomKind.CHANNEL) != (new["kind"] == RoomKind.CHANNEL):
            raise HelixError("a channel moves to a channel, and a direct message to another")
        moved = await self._rehome(self._end(old), self._end(new))
        self._record("room.moved", old["name"], f"to {new['name']} in {to}")
        return {
            "room": old["name"],
            "target": new["name"],
            "chat": to,
            "posts": moved.posts,
            "seats": [seat for seat in moved.seats if seat in new["seats"]],
            "absent": [seat for seat in moved.seats if seat not in new["seats"]],
        }

    def _end(self, room: Listed) -> moving.End:
        chat = self._services.chats.of(room["id"]).name
        return moving.End(room["id"], room["name"], chat, speaker=room["seats"][0])

    async def _rehome(self, old: moving.End, new: moving.End) -> moving.Moved:
        """Running turns are waited for, so that each answer goes where it was asked."""
        with trio.move_on_after(_PATIENCE_SECONDS):
            while True:
                with suppress(ActorGone):
                    is_busy = await self._db.run(moving.is_busy, old, new)
                    if not is_busy and (moved := await self._move(old, new)):
                        return moved
                await trio.sleep(_RETRY_SECONDS)
        raise HelixError(
            "one of the two rooms is still at work, or out of reach, so nothing was moved; "
            "see `helix status` and `helix turn list`, and try again"
        )

    async def _move(self, old: moving.End, new: moving.End) -> moving.Moved | None:
        async with self._paused(old.channel), self._paused(new.channel):
            if moved := await self._db.run(moving.move, old, new):
                for seat in self._services.config.seats:
                    (self._root / SEATS / seat).tell(RoomMoved(moved.conversations))
                (self._root / OUTBOX).tell(Flush())
            return moved

    @asynccontextmanager
    async def _paused(self, channel_id: str) -> AsyncIterator[None]:
        room, over = self._root / ROOMS / channel_id, trio.Event()
        (self._root / ROOMS).tell(Open(channel_id))
        try:
            await room.ask(Pause(over, then_catch_up=True))
            yield
        finally:
            room.tell(CatchUp())
            over.set()
