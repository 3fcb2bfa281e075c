"""Listing rooms, and moving one to the other chat server."""

from collections.abc import Sequence
from typing import Any, Literal

from helix_actors.actors.messages import OUTBOX, Flush
from helix_actors.chat.builtin.model import TreeChanged
from helix_actors.control.actions.group import ActionGroup, Word, find_room
from helix_actors.control.actions.lull import patiently, paused, retire
from helix_actors.errors import HelixError
from helix_actors.store import moving, reports
from protocols.chat import RoomKind

Listed = dict[str, Any]


class Rooms(ActionGroup):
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

        async def attempt() -> moving.Moved | None:
            if await self._db.run(moving.is_busy, old, new):
                return None
            async with paused(self._root, old.channel), paused(self._root, new.channel):
                if moved := await self._db.run(moving.move, old, new):
                    retire(self._services, self._root, moved.conversations)
                    (self._root / OUTBOX).tell(Flush())
                    self._services.chats.server.announce(TreeChanged())
                return moved

        return await patiently(
            attempt, "one of the two rooms is still at work, or out of reach, so nothing was moved"
        )
