"""Making a channel beside another, for the same readers."""

import hashlib
import re
from collections.abc import Awaitable, Callable, Collection, Sequence
from itertools import count
from typing import Any

from helix_actors.chat.interface import ChatRefused
from helix_actors.chat.mattermost import openness, wire
from helix_actors.chat.mattermost.openness import Call
from helix_actors.chat.mattermost.rest import MattermostRefused
from helix_actors.chat.naming import candidates

LookUp = Callable[[str, Sequence[str]], Awaitable[list[wire.User]]]

_NAME_TAKEN = "store.sql_channel.save_channel.exists.app_error"
_LONGEST_PURPOSE = 250
_PAGE = 200


async def branch_off(
    call: Call,
    look_up: LookUp,
    origin: str,
    name: str,
    purpose: str,
    *,
    maker: str,
    bots: Collection[str],
    invited: Collection[str],
) -> str:
    """`maker` and `bots` are user ids."""
    room = await call("GET", f"/channels/{origin}")
    team_id = room["team_id"] or await _team_for(call, origin)
    if public := openness.is_open(room):
        named = await look_up("usernames", list(invited))
        users = [user for user in named if await _may_read(call, room, user.id)]
    else:
        users = await look_up("ids", await _members(call, origin))
    people = [user.id for user in users if not (user.is_bot or user.delete_at)]
    wanted = {"team_id": team_id, "type": "O" if public else "P", "purpose": _fitted(purpose)}
    try:
        channel_id = await _find_or_make(call, maker, name, wanted)
        present = set(await _members(call, channel_id))
        for user_id in dict.fromkeys([*bots, *people]):
            if user_id not in present:
                await call("POST", f"/channels/{channel_id}/members", {"user_id": user_id})
    except MattermostRefused as error:
        raise ChatRefused(
            f"{error} (in the System Console, let the team's members create "
            f"{'public' if public else 'private'} channels and manage their members, "
            "and check that every seat is in the team and that it has room for a channel)"
        ) from error
    return channel_id


async def _find_or_make(call: Call, maker: str, name: str, wanted: dict[str, str]) -> str:
    names = candidates(re.sub(r"[^a-z0-9_-]+|__+", "-", name))
    while True:
        # After each clash too: the name may have gone to a request whose answer was lost.
        for channel in await call("GET", f"/users/me/teams/{wanted['team_id']}/channels"):
            is_own = (channel["creator_id"], channel["purpose"]) == (maker, wanted["purpose"])
            if is_own and channel["type"] in ("P", wanted["type"]) and not channel["delete_at"]:
                return str(channel["id"])
        free = next(names)
        try:
            made = await call("POST", "/channels", wanted | {"name": free, "display_name": free})
        except MattermostRefused as error:
            if error.id != _NAME_TAKEN:
                raise
        else:
            return str(made["id"])


async def _team_for(call: Call, origin: str) -> str:
    if not (teams := await openness.common_teams(call, f"/channels/{origin}")):
        raise ChatRefused("those in this conversation share no team; ask in a team's channel")
    return min(teams)


async def _may_read(call: Call, room: dict[str, Any], user_id: str) -> bool:
    """A guest reads a public channel only as its member."""
    if await call("POST", f"/channels/{room['id']}/members/ids", [user_id]):
        return True
    return user_id in await openness.full_members(call, room["team_id"], [user_id])


async def _members(call: Call, channel_id: str) -> list[str]:
    found: list[str] = []
    for page in count():
        members = await call("GET", f"/channels/{channel_id}/members", page=page, per_page=_PAGE)
        found += (member["user_id"] for member in members)
        if len(members) < _PAGE:
            break
    return found


def _fitted(purpose: str) -> str:
    """Two long purposes stay distinct, since a channel is found again by its own."""
    if len(purpose) <= _LONGEST_PURPOSE:
        return purpose
    mark = f"… {hashlib.sha256(purpose.encode()).hexdigest()[:12]}"
    return purpose[: _LONGEST_PURPOSE - len(mark)] + mark
