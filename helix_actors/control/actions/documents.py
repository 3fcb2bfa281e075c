"""Listing, fetching, comparing and removing the rooms' documents."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import groupby

from helix_actors.chat.builtin.membership import channel_name
from helix_actors.control.actions.group import ActionGroup, Id, Word
from helix_actors.errors import HelixError
from helix_actors.library import catalog
from helix_actors.store import contents, documents, rooms
from protocols.library import Version


class Documents(ActionGroup):
    prefix = "document."

    async def list(self, room: Word | None = None) -> object:
        """Each one's newest version."""
        found = await self._db.run(documents.in_rooms, await self._channels(room))
        present = groupby((v for v in found if not v.withdrawn), lambda v: (v.channel, v.name))
        return [self._describe(next(versions)) for _, versions in present]

    async def versions(self, name: Word, room: Word | None = None) -> object:
        return [self._describe(version) for version in await self._versions(name, room)]

    async def get(
        self, name: Word, version: Id | None = None, room: Word | None = None, offset: Id = 0
    ) -> object:
        """A version, with one part of its bytes in Base64."""
        found = catalog.pick(await self._versions(name, room), version)
        data = await self._db.run(contents.read, found.hash, min(offset, found.size), contents.PART)
        return {**self._describe(found), "data": b64encode(data).decode()}

    async def diff(
        self, name: Word, old: Id | None = None, new: Id | None = None, room: Word | None = None
    ) -> object:
        before, after = catalog.pair(await self._versions(name, room), old, new)
        diff = await catalog.difference(self._db, before, after)
        return {"old": self._describe(before), "new": self._describe(after), "diff": diff}

    async def remove(
        self, name: Word, version: Id | None = None, room: Word | None = None
    ) -> object:
        """One version, or else all."""
        versions = await self._versions(name, room)
        one = catalog.pick(versions, version)
        gone = [one] if version else [each for each in versions if not each.withdrawn]
        await self._db.run(documents.withdraw, [each.id for each in gone])
        for each in gone:
            self._record("document.removed", each.channel.name, str(each))
        return {"name": one.name, "room": one.channel.name, "versions": [v.number for v in gone]}

    async def _versions(self, name: str, room: str | None) -> Sequence[Version]:
        return await catalog.versions_of(self._db, await self._channels(room), name)

    async def _channels(self, typed: str | None) -> Sequence[str]:
        known = await self._db.run(rooms.channels)
        found = [r.id for r in known if not typed or typed == r.id or channel_name(typed) == r.name]
        if typed and not found:
            raise HelixError(f"there is no room `{typed}`; see `helix room list`")
        return found

    def _describe(self, version: Version) -> dict[str, object]:
        return {
            "name": version.name,
            "room": version.channel.name,
            "room_id": version.channel.id,
            "version": version.number,
            "sha256": version.hash,
            "size": version.size,
            "author": version.author,
            "turn": version.turn_id,
            "created_at": version.created_at,
            "removed": version.withdrawn,
            "link": catalog.link_to(self._services, version),
        }
