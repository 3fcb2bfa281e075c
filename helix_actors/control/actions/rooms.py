"""Listing rooms, and moving one to the other chat server."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from io import BytesIO
from typing import Any, Literal

import trio

from helix_actors.actors.messages import ROOMS, SEATS, CatchUp, Open, Pause, RoomMoved
from helix_actors.control.actions.desk import Desk, Word, find_room
from helix_actors.errors import HelixError
from helix_actors.store import moving, reports
from protocols import notices
from protocols.chat import RoomKind
from protocols.export import as_markdown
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
        moved = await self._rehome(old["id"], new["id"])
        self._record("room.moved", old["name"], f"to {new['name']} in {to}")
        return {
            "room": old["name"],
            "target": new["name"],
            "chat": to,
            "posts": len(moved.posts),
            "seats": [seat for seat in moved.seats if seat in new["seats"]],
            "absent": [seat for seat in moved.seats if seat not in new["seats"]],
            "problem": await self._announce(old, new, moved),
        }

    async def _rehome(self, old: str, new: str) -> moving.Moved:
        """Running turns are waited for, so that each answer goes where it was asked."""
        with trio.move_on_after(_PATIENCE_SECONDS):
            while True:
                with suppress(ActorGone):
                    async with self._paused(old), self._paused(new):
                        if moved := await self._db.run(moving.move, old, new):
                            for seat in self._services.config.seats:
                                (self._root / SEATS / seat).tell(RoomMoved(moved.conversations))
                            return moved
                await trio.sleep(_RETRY_SECONDS)
        raise HelixError(
            "one of the two rooms is still at work, or out of reach, so nothing was moved; "
            "see `helix status` and `helix turn list`, and try again"
        )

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

    async def _announce(self, old: Listed, new: Listed, moved: moving.Moved) -> str | None:
        """Bots cannot post as people, so people get the history as a file."""
        chats, key = self._services.chats, f"moved-{old['id']}-{moved.posts[-1].id}"
        seat, there = new["seats"][0], chats.of(new["id"])
        history = BytesIO(as_markdown(old["name"], moved.posts).encode())
        try:
            file = await there.upload(seat, new["id"], f"{old['name']}.md", history)
            await there.send(seat, new["id"], None, notices.moved_here(old["name"]), key, [file])
            farewell = notices.moved_away(new["name"], there.name)
            await chats.of(old["id"]).send(old["seats"][0], old["id"], None, farewell, key)
        except HelixError as error:
            return str(error)
        return None
