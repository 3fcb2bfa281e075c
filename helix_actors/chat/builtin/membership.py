"""Making the built-in chat's channels, and changing who is in them."""

import re
from collections.abc import Collection
from itertools import count

from attrs import evolve

from helix_actors.chat.builtin import channels, people, posts
from helix_actors.chat.builtin.model import Change, Channel, Forbidden, Kind, User, id_for, new_id
from helix_actors.chat.interface import ChatRefused
from helix_actors.chat.naming import candidates
from helix_actors.store.database import Connection
from protocols.chat import RoomKind

_GROUP_LIMIT = 8


def channel_name(typed: str) -> str:
    return "-".join(typed.lower().strip().lstrip("#~").split())


async def create(
    db: Connection,
    creator: User,
    typed: str,
    private: bool,
    members: Collection[str],
    channel_id: str | None = None,
) -> Change:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name := channel_name(typed)):
        raise ChatRefused("a channel's name is up to 64 letters, digits and ._-")
    if await channels.named(db, RoomKind.CHANNEL, name):
        raise ChatRefused(f"there is already a channel called `{name}`")
    channel = await _insert(db, RoomKind.CHANNEL, name, private, [creator.name], channel_id)
    return await admit(db, channel, members)


async def branch_off(
    db: Connection,
    seat: User,
    origin_id: str,
    name: str,
    purpose: str,
    seats: Collection[str],
    invited: Collection[str],
) -> Change:
    origin = await channels.readable(db, seat, origin_id)
    invited = origin.members if origin.private else invited
    everyone = await people.everyone(db)
    members = [*seats, *(u.name for u in everyone if u.kind is Kind.PERSON and u.name in invited)]
    ids = (id_for(seat.name, origin.id, purpose, number) for number in count())
    while made := await channels.get(db, channel_id := next(ids)):
        if not made.archived:
            return await admit(db, made, [seat.name, *members])
    names = candidates(name)
    while await channels.named(db, RoomKind.CHANNEL, free := next(names)):
        pass
    change = await create(db, seat, free, origin.private, members, channel_id)
    return evolve(change, members_before=())


async def open_direct(db: Connection, user: User, others: Collection[str]) -> Change:
    await people.require(db, others)
    members = sorted({user.name, *others})
    if not 1 < len(members) <= _GROUP_LIMIT:
        raise ChatRefused(f"a direct message is between 2 and {_GROUP_LIMIT} members")
    kind, name = RoomKind.DIRECT if len(members) == 2 else RoomKind.GROUP, "+".join(members)
    if channel := await channels.named(db, kind, name):
        return Change(channel)
    return Change(await _insert(db, kind, name, True, members), members_before=())


async def add(db: Connection, user: User, channel_id: str, name: str) -> Change:
    return await admit(db, await _adjustable(db, user, channel_id), [name])


async def admit(db: Connection, channel: Channel, names: Collection[str]) -> Change:
    """The note of a seat's joining tells Helix which posts came too early to be for it."""
    await people.require(db, names)
    before, notes = channel.members, []
    new = [name for name in dict.fromkeys(names) if name not in before]
    channel = await _save(db, evolve(channel, members=[*before, *new]))
    for name in new:
        channel, note = await posts.note(db, channel, f"@{name} joined.", joined=name)
        notes.append(note)
    return Change(channel, notes, members_before=before)


async def remove(db: Connection, user: User, channel_id: str, name: str) -> Change:
    channel = await _adjustable(db, user, channel_id)
    if name not in channel.members:
        return Change(channel)
    rest = [member for member in channel.members if member != name]
    after, note = await posts.note(
        db, await _save(db, evolve(channel, members=rest)), f"@{name} left."
    )
    return Change(after, [note], members_before=channel.members)


async def set_archived(db: Connection, user: User, channel_id: str, archived: bool) -> Change:
    channel = _not_direct(await channels.readable(db, user, channel_id))
    after = await _save(db, evolve(channel, archived=archived))
    return Change(after, members_before=channel.members)


async def _adjustable(db: Connection, user: User, channel_id: str) -> Channel:
    return _not_direct(await channels.writable(db, user, channel_id))


def _not_direct(channel: Channel) -> Channel:
    if channel.kind is not RoomKind.CHANNEL:
        raise Forbidden("a direct message stays as it is; start another")
    return channel


async def _insert(
    db: Connection,
    kind: RoomKind,
    name: str,
    private: bool,
    members: list[str],
    channel_id: str | None = None,
) -> Channel:
    row = await db.fetchrow(
        """insert into helix_chat.channels (id, kind, name, private, members)
           values ($1, $2, $3, $4, $5) returning *""",
        *(channel_id or new_id(), kind, name, private, members),
    )
    assert row
    return channels.from_row(row)


async def _save(db: Connection, channel: Channel) -> Channel:
    await db.execute(
        "update helix_chat.channels set members = $2, archived = $3 where id = $1",
        *(channel.id, channel.members, channel.archived),
    )
    return channel
