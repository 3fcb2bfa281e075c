"""`helix say`: the owner's posts in the built-in chat, and what the seats make of them."""

from typing import Annotated, Any

import trio
from pydantic import Field

from helix_actors.chat.builtin import channels, membership, reading
from helix_actors.chat.builtin.model import Channel, Draft
from helix_actors.control.actions.group import ActionGroup, PostId, Word
from helix_actors.errors import HelixError, Outage
from helix_actors.store import reports
from protocols.chat import RoomKind
from protocols.chores import chore_in
from protocols.control_words import control_word_in
from protocols.hints import nearest

_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1


class Talk(ActionGroup):
    async def say(self, room: Word, text: str, thread: PostId | None = None) -> object:
        server = self._services.chats.server
        channel = await self._channel(room)
        if thread:
            post = await self._db.run(reading.visible, server.owner, thread)
            thread = post.thread or post.id
        post = await server.post(server.owner, channel.id, Draft(text=text, thread=thread))
        heard = not self._services.config.seats.keys().isdisjoint(channel.members)
        return {"post": post.id, "heard": heard}

    async def responses(
        self, post: PostId, known: int = 0, seconds: Annotated[float, Field(ge=0, le=60)] = 30
    ) -> dict[str, Any]:
        """Wait until more than `known` are posted, or no more will be."""
        deadline, pause = trio.current_time() + seconds, _FIRST_PAUSE
        while True:
            now = await self._db.run(reports.responses, post)
            if now["done"] or len(now["posts"]) > known or trio.current_time() >= deadline:
                text = now.pop("text") or ""
                is_chore = chore_in(text, is_direct=True) and not now["turns"]
                return {"is_command": bool(control_word_in(text) or is_chore), **now}
            await trio.sleep(pause := min(pause * 1.3, _LONGEST_PAUSE))

    async def _channel(self, room: str) -> Channel:
        server = self._services.chats.server
        if not server.owner.name:
            raise Outage("the daemon is still starting; try again")
        if room.startswith("@"):
            others = [room[1:].lower()]
            return (await server.change(membership.open_direct, server.owner, others)).channel
        seen = await self._db.run(channels.seen_by, server.owner)
        known = {channel.name: channel for channel, _ in seen if channel.kind is RoomKind.CHANNEL}
        if (name := membership.channel_name(room)) not in known:
            hint = nearest(name, known) if known else "write `@SEAT` for a direct message"
            raise HelixError(f"the built-in chat has no channel `{name}`; {hint}")
        return known[name]
