"""Giving a channel its place in the tree, and taking it out."""

from contextlib import suppress
from typing import Any

import trio

from helix_actors.actors.rooms import caught_up
from helix_actors.chat.builtin import channels, membership
from helix_actors.chat.builtin.model import Kind, TreeChanged, User, is_built_in
from helix_actors.chat.interface import ChatUnavailable
from helix_actors.control.actions.group import (
    ActionGroup,
    Word,
    acting,
    find_room,
    in_chat,
    is_called,
    room_or_here,
)
from helix_actors.control.actions.lull import patiently, paused, retire
from helix_actors.control.actions.nodes import unheard
from helix_actors.delivery.leftovers import count_stranded
from helix_actors.errors import HelixError
from helix_actors.store import nodes, reports, workspaces
from protocols.chat import RoomKind
from protocols.routing import HELIX
from protocols.tree import Node, Tree

_NEWS_SECONDS = 5


class Attachments(ActionGroup):
    prefix = "workspace."

    async def attach(self, name: Word, room: Word | None = None) -> object:
        tree = await self._db.run(nodes.read)
        node, typed = tree.live(name), room_or_here(room)
        rooms = await self._db.run(reports.list_rooms)
        seat = await self._default_seat(tree, node)
        if not any(is_called(typed, each["id"], each["name"]) for each in rooms):
            rooms += await self._bring_seat(typed, seat) or await self._newest(rooms)
        found = find_room(typed, rooms, "to attach")
        if found["kind"] != RoomKind.CHANNEL:
            raise HelixError("a direct or group message stays outside the tree; attach a channel")
        outcome = await self._place(found, node.name)
        return outcome | {"warnings": await unheard(self._services, seat, [found["id"]])}

    async def detach(self, room: Word | None = None) -> object:
        """It need have no seat in it any more."""
        tree, typed = await self._db.run(nodes.read), room_or_here(room)
        attached = [{"id": each.id, "name": each.name} for node in tree for each in node.channels]
        if not room and typed not in (each["id"] for each in attached):
            raise HelixError("this room is not in the tree")
        return await self._place(find_room(typed, attached, "in the tree"), None)

    async def _place(self, room: dict[str, Any], name: str | None) -> dict[str, object]:
        was_at_work = False

        async def attempt() -> nodes.Placed | None:
            nonlocal was_at_work
            if was_at_work and await self._db.run(nodes.is_at_work, room["id"]):
                await count_stranded(self._services, room["id"])
                return None  # each pause costs the room a catch-up
            async with paused(self._root, room["id"]):
                if placed := await self._db.run(nodes.place, room["id"], name):
                    retire(self._services, self._root, placed.rebuilt)
                    self._services.chats.server.announce(TreeChanged())
                was_at_work = True
                return placed

        why_not = "the room is still at work, or out of reach, so it stays where it was"
        placed = await patiently(attempt, why_not)
        self._record(
            "workspace.attached" if name else "workspace.detached", room["name"], name or ""
        )
        return {
            "room": room["name"],
            "node": name,
            "was_in": placed.was_in,
            "afresh": bool(placed.rebuilt),
        }

    async def _default_seat(self, tree: Tree, node: Node) -> str:
        project = tree.project_of(node)
        workspace = await self._db.run(workspaces.named, project.name) if project else None
        return (workspace and workspace.default_seat) or HELIX

    async def _newest(self, known: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The rooms to which a seat has only just been invited."""
        services, ids = self._services, {each["id"] for each in known}
        with suppress(ChatUnavailable), trio.move_on_after(_NEWS_SECONDS):
            for seat in services.config.seats:
                for channel_id in set(await services.chats.main.channels(seat)) - ids:
                    await caught_up(self._root, channel_id)
        return [each for each in await self._db.run(reports.list_rooms) if each["id"] not in ids]

    async def _bring_seat(self, typed: str, seat: str) -> list[dict[str, Any]]:
        """Make a room of a built-in channel that the operator can read, if there is one."""
        server, asker = self._services.chats.server, in_chat.get()
        if seat not in self._services.config.seats or (asker and not is_built_in(asker.channel_id)):
            return []
        user = User(acting.get(server.owner.name), Kind.PERSON)
        for channel, _ in await self._db.run(channels.seen_by, user):
            if is_called(typed, channel.id, channel.name):
                if channel.kind is RoomKind.CHANNEL:
                    await server.change(membership.add, user, channel.id, seat)
                return [{"id": channel.id, "name": channel.name, "kind": channel.kind}]
        return []
