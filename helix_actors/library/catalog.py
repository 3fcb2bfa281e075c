"""Finding a version by what somebody typed, linking to it, and comparing two."""

from collections.abc import Collection, Sequence

import trio

from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import contents, documents
from helix_actors.store.database import Database
from protocols import library
from protocols.library import Version

_COMPARED_BYTES = 2**20
_COMPARED_LINES = 20_000  # the work can grow with their square


async def versions_of(
    db: Database, channel_ids: Collection[str], typed: str, first: str | None = None
) -> list[Version]:
    """One document's, newest first. Of several with that name, the one in the channel `first`."""
    name = library.document_name(typed)
    found = await db.run(documents.in_rooms, channel_ids, name)
    present = {version.channel for version in found if not version.withdrawn}
    rooms = present or {version.channel for version in found}
    match [room for room in rooms if room.id == first] or list(rooms):
        case [room]:
            return [version for version in found if version.channel == room]
        case []:
            raise HelixError(f"the document `{name}` was not found; list the library for its name")
    listed = ", ".join(sorted(f"`{room.name}`" for room in rooms))
    raise HelixError(f"`{name}` is in several rooms ({listed}); name the room")


def pick(versions: Sequence[Version], number: int | None) -> Version:
    """With no number, the newest that is still there."""
    for version in versions:
        if number in (None, version.number) and not version.withdrawn:
            return version
    newest = versions[0]
    if number is None:
        raise HelixError(f"`{newest.name}` has been removed")
    if 0 < number <= newest.number:
        raise HelixError(f"version {number} of `{newest.name}` has been removed")
    raise HelixError(f"`{newest.name}` has no version {number}; its last is {newest.number}")


def pair(versions: Sequence[Version], old: int | None, new: int | None) -> tuple[Version, Version]:
    """By default, the newest and the one before it."""
    later = pick(versions, new)
    earlier = [each for each in versions if each.number < later.number and not each.withdrawn]
    if old is None and not earlier:
        raise HelixError(f"`{later.name}` has no version before {later.number} to compare it with")
    return earlier[0] if old is None else pick(versions, old), later


def link_to(services: Services, version: Version) -> str | None:
    chat = services.chats.of(version.channel.id)
    return version.source and chat.link(version.channel.id, version.source, version.thread)


async def difference(db: Database, old: Version, new: Version) -> str:
    """Empty if they are the same."""
    if old.hash == new.hash:
        return ""
    texts = await _comparable(db, old), await _comparable(db, new)
    return await trio.to_thread.run_sync(
        library.difference, old, texts[0], new, texts[1], abandon_on_cancel=True
    )


async def _comparable(db: Database, version: Version) -> str:
    if not version.is_text:
        raise HelixError(f"they differ, but {version}, is not text; fetch both to compare them")
    if version.size <= _COMPARED_BYTES:
        data = await db.run(contents.read, version.hash, 0, version.size)
        if data.count(b"\n") <= _COMPARED_LINES:
            return data.decode()
    most = f"{library.size_of(_COMPARED_BYTES)} or {_COMPARED_LINES:,} lines"
    raise HelixError(f"they differ, but {version}, is over {most}; fetch both to compare them")
