"""Which channels somebody is in, and which public ones are open to everybody in a room."""

from collections.abc import Awaitable, Callable
from typing import Any

Call = Callable[..., Awaitable[Any]]
"""A request, as one seat or person."""


async def joined(call: Call) -> dict[str, int]:
    """By team, since older servers have no other list. Each team's holds the direct messages."""
    last_post: dict[str, int] = {}
    for team in await call("GET", "/users/me/teams"):
        channels = await call("GET", f"/users/me/teams/{team['id']}/channels")
        last_post |= {channel["id"]: channel["last_post_at"] for channel in channels}
    return last_post


async def open_channels(call: Call, channel_id: str) -> list[str]:
    """Any member of a team may read its public channels, unless they are a guest."""
    path = f"/channels/{channel_id}"
    room = await call("GET", path)
    stats = await call("GET", f"{path}/stats", exclude_files_count="true")
    if stats["guest_count"] or room.get("shared"):  # which is read on another server too
        return []
    found: list[str] = []
    for team_id in [room["team_id"]] if room["team_id"] else await common_teams(call, path):
        channels = await call("GET", f"/users/me/teams/{team_id}/channels")
        found += (channel["id"] for channel in channels if is_open(channel))
    return found


async def common_teams(call: Call, path: str) -> list[str]:
    """A direct or group message belongs to no team, and its members may share none."""
    people = [member["user_id"] for member in await call("GET", f"{path}/members")]
    teams = [team["id"] for team in await call("GET", "/users/me/teams")]
    return [team for team in teams if (await full_members(call, team, people)).issuperset(people)]


async def full_members(call: Call, team_id: str, people: list[str]) -> set[str]:
    members = await call("POST", f"/teams/{team_id}/members/ids", people)
    return {m["user_id"] for m in members if not (m["delete_at"] or m.get("scheme_guest"))}


def is_open(channel: dict[str, Any]) -> bool:
    has_rules = channel.get("group_constrained") or channel.get("policy_enforced")
    return channel["type"] == "O" and not (has_rules or channel["delete_at"])
