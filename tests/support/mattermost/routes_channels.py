"""Teams, channels and their members."""

import hashlib
import json
import re

from .routes_posts import announce
from .state import ApiError, find, found, is_admin, is_id, require, valid
from .web import OK, Routes

route = Routes()
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}[a-z0-9]")
DEFAULT_CHANNELS = {"town-square": "Town Square", "off-topic": "Off-Topic"}


def system_post(call, channel, author, kind, message, **props):
    post = call.state.store_post(
        channel_id=channel["id"],
        user_id=author["id"],
        type=f"system_{kind}",
        message=message,
        props=props | ({"from_bot": "true"} if author.get("is_bot") else {}),
    )
    announce(call.state, call.hub, post)


def enrol(call, channel, user, by, event="user_added"):
    call.state.members[channel["id"]].add(user["id"])
    data = {"team_id": channel["team_id"]}
    data |= {"user_id": user["id"]} if event == "user_added" else {"channel_id": channel["id"]}
    call.hub.to_channel(channel["id"], event, data)
    name, place = user["username"], "team" if channel["name"] == "town-square" else "channel"
    if by is user:
        system_post(call, channel, by, f"join_{place}", f"{name} joined.", username=name)
        return
    props = {"userId": by["id"], "username": by["username"]}
    props |= {"addedUserId": user["id"], "addedUsername": name}
    # Like the real text, this reads as a mention of the newcomer.
    text = f"@{name} added to the {place} by {by['username']}."
    system_post(call, channel, by, f"add_to_{place}", text, **props)


def join_team(call, team, user):
    if user["id"] not in call.state.members[team["id"]]:
        call.state.members[team["id"]].add(user["id"])
        data = {"team_id": team["id"], "user_id": user["id"]}
        call.hub.publish({user["id"]}, "added_to_team", data, user_id=user["id"])
        for name in DEFAULT_CHANNELS:
            enrol(call, find(call.state.channels, team_id=team["id"], name=name), user, user)
    return team_member(call, team["id"], user["id"])


def own_team(call, team_id):
    require(call.state.belongs(call.user, team_id))
    return found(call.state.teams.get(team_id), "team")


@route("POST", "/teams", 201)
def create_team(call):
    fields = {key: call.field(key) for key in ("name", "display_name", "type")}
    valid(NAME.fullmatch(fields["name"]) and fields["display_name"])
    valid(fields["type"] in ("O", "I") and not find(call.state.teams, name=fields["name"]))
    team = call.state.row(**fields)
    call.state.teams[team["id"]] = team
    for name, title in DEFAULT_CHANNELS.items():
        call.state.add_channel(team_id=team["id"], name=name, display_name=title, type="O")
    join_team(call, team, call.user)
    return team


@route("GET", "/teams/name/{name}")
def team_by_name(call, name):
    return own_team(call, found(find(call.state.teams, name=name), "team")["id"])


route("GET", "/teams/{team_id}")(own_team)


@route("POST", "/teams/{team_id}/members", 201)
def add_team_member(call, team_id):
    valid(call.field("team_id") == team_id and is_id(call.field("user_id")))
    return join_team(call, own_team(call, team_id), call.person(call.field("user_id")))


@route("GET", "/teams/{team_id}/members/{user_id}")
def team_member(call, team_id, user_id):
    user_id = call.person(user_id)["id"]
    member = {"team_id": team_id, "user_id": user_id, "roles": "team_user", "delete_at": 0}
    joined = user_id in call.state.members[own_team(call, team_id)["id"]]
    return found(member if joined else None, "team_member")


@route("POST", "/teams/{team_id}/members/ids")
def team_members_by_id(call, team_id):
    user_ids = call.state.members[own_team(call, team_id)["id"]] & set(call.strings())
    return [team_member(call, team_id, each) for each in user_ids]


@route("DELETE", "/teams/{team_id}/members/{user_id}")
def remove_team_member(call, team_id, user_id):
    user = call.person(user_id)
    require(user is call.user or is_admin(call.user))
    team_member(call, team_id, user_id)
    data = {"team_id": team_id, "user_id": user["id"]}
    call.hub.publish(call.state.members[team_id], "leave_team", data, team_id=team_id)
    call.state.members[team_id].remove(user["id"])
    for channel in call.state.channels.values():
        if channel["team_id"] == team_id:
            call.state.members[channel["id"]].discard(user["id"])
    return OK


def memberships(call, user_id, table):
    user = call.person(user_id)
    require(user is call.user or is_admin(call.user))
    rows = (row for row in table.values() if user["id"] in call.state.members[row["id"]])
    return [row for row in rows if call.flag("include_deleted") or not row["delete_at"]]


@route("GET", "/users/{user_id}/teams")
def teams_of(call, user_id):
    return memberships(call, user_id, call.state.teams)


@route("GET", "/users/{user_id}/channels")
def channels_of(call, user_id):
    return memberships(call, user_id, call.state.channels)


@route("GET", "/users/{user_id}/teams/{team_id}/channels")
def team_channels_of(call, user_id, team_id):
    own_team(call, team_id)
    channels = [each for each in channels_of(call, user_id) if each["team_id"] in (team_id, "")]
    return found(channels or None, "channel")


@route("GET", "/teams/{team_id}/channels/name/{name}")
def channel_by_name(call, team_id, name):
    channel = found(find(call.state.channels, team_id=team_id, name=name), "channel")
    hidden = channel["delete_at"] and not call.flag("include_deleted")
    if hidden or (channel["type"] == "P" and not call.state.can_see(call.user, channel)):
        found(None, "channel")
    return get_channel(call, channel["id"])


@route("GET", "/teams/name/{team}/channels/name/{name}")
def channel_by_names(call, team, name):
    return channel_by_name(call, found(find(call.state.teams, name=team), "team")["id"], name)


@route("POST", "/channels", 201)
def create_channel(call):
    keys = ("team_id", "name", "display_name", "type", "header", "purpose")
    fields = {key: call.field(key) for key in keys}
    own_team(call, fields["team_id"])
    valid(NAME.fullmatch(fields["name"]) and fields["type"] in ("O", "P"))
    valid(len(fields["purpose"]) <= 250 and len(fields["display_name"]) <= 64)
    if find(call.state.channels, team_id=fields["team_id"], name=fields["name"]):
        raise ApiError(400, "store.sql_channel.save_channel.exists.app_error")
    channel = call.state.add_channel(creator_id=call.user["id"], **fields)
    enrol(call, channel, call.user, call.user, "channel_created")
    return channel


def conversation(call, kind, name, user_ids, event, data):
    if channel := find(call.state.channels, name=name, team_id=""):
        return channel
    channel = call.state.add_channel(type=kind, name=name)
    if kind == "G":
        names = sorted(call.state.users[each]["username"] for each in user_ids)
        channel["display_name"] = ", ".join(names)[:64]
    call.state.members[channel["id"]].update(user_ids)
    call.hub.to_channel(channel["id"], event, data)
    return channel


def open_direct(call, creator, other):
    data = {"creator_id": creator, "teammate_id": other}
    pair = sorted([creator, other])
    return conversation(call, "D", "__".join(pair), pair, "direct_added", data)


@route("POST", "/channels/direct", 201)
def create_direct(call):
    pair = call.strings()
    valid(len(pair) == 2 and all(each in call.state.users for each in pair))
    require(call.user["id"] in pair or is_admin(call.user))
    return open_direct(call, *sorted(pair, key=lambda each: each != call.user["id"]))


@route("POST", "/channels/group", 201)
def create_group(call):
    ids = sorted({*call.strings(), call.user["id"]})
    valid(3 <= len(ids) <= 8 and all(each in call.state.users for each in ids))
    name = hashlib.sha1("".join(ids).encode()).hexdigest()
    return conversation(call, "G", name, ids, "group_added", {"teammate_ids": json.dumps(ids)})


@route("GET", "/channels/{channel_id}")
def get_channel(call, channel_id):
    valid(is_id(channel_id))
    channel = found(call.state.channels.get(channel_id), "channel")
    require(call.state.can_see(call.user, channel))
    return channel


@route("PUT", "/channels/{channel_id}/patch")
def patch_channel(call, channel_id):
    channel = call.channel(channel_id)
    keys = {"name", "display_name", "header", "purpose"} & call.json.keys()
    changes = {key: call.field(key) for key in keys if call.field(key) != channel[key]}
    channel.update(changes, update_at=call.state.now())
    call.hub.to_channel(channel_id, "channel_updated", {"channel": json.dumps(channel)})
    name = call.user["username"]
    for key in sorted(changes.keys() - {"name"}):
        kind, text = f"{key.replace('_', '')}_change", f"{name} set the {key}: {changes[key]}"
        system_post(call, channel, call.user, kind, text, username=name)
    return channel


@route("PUT", "/channels/{channel_id}/privacy")
def set_privacy(call, channel_id):
    valid(call.field("privacy") in ("O", "P"))
    channel = call.channel(channel_id)
    channel.update(type=call.field("privacy"), update_at=call.state.now())
    to_team(call, channel, "channel_converted")
    return channel


@route("GET", "/channels/{channel_id}/stats")
def stats(call, channel_id):
    users = [call.state.users[each] for each in call.state.members[call.channel(channel_id)["id"]]]
    guests = sum(user["roles"] == "system_guest" for user in users)
    return {"channel_id": channel_id, "member_count": len(users), "guest_count": guests}


def to_team(call, channel, event, **data):
    # Even for a private channel, so a client hears of channels that it has never seen.
    team_id, data["channel_id"] = channel["team_id"], channel["id"]
    call.hub.publish(call.state.members[team_id], event, data, team_id=team_id)


@route("DELETE", "/channels/{channel_id}")
def archive(call, channel_id):
    channel, name = call.channel(channel_id), call.user["username"]
    valid(channel["team_id"] and not channel["delete_at"] and channel["name"] != "town-square")
    system_post(call, channel, call.user, "channel_deleted", f"{name} archived it.", username=name)
    channel["delete_at"] = channel["update_at"] = call.state.now()
    to_team(call, channel, "channel_deleted", delete_at=channel["delete_at"])
    return OK


@route("POST", "/channels/{channel_id}/restore")
def restore(call, channel_id):
    require(is_admin(call.user))
    channel, name = call.channel(channel_id), call.user["username"]
    valid(channel["delete_at"])
    channel.update(delete_at=0, update_at=call.state.now())
    to_team(call, channel, "channel_restored")
    system_post(call, channel, call.user, "channel_restored", f"{name} restored it.", username=name)
    return channel


def member(channel_id, user_id):
    return {"channel_id": channel_id, "user_id": user_id, "roles": "channel_user"}


@route("POST", "/channels/{channel_id}/members", 201)
def add_member(call, channel_id):
    valid(is_id(call.field("user_id")))
    channel, user = get_channel(call, channel_id), call.person(call.field("user_id"))
    valid(channel["team_id"] and not channel["delete_at"])
    require(user is call.user or call.state.belongs(call.user, channel_id))
    if user["id"] not in call.state.members[channel["team_id"]]:
        raise ApiError(404, "app.team.get_member.missing.app_error")
    if user["id"] not in call.state.members[channel_id]:
        enrol(call, channel, user, call.user)
    return member(channel_id, user["id"])


@route("GET", "/channels/{channel_id}/members")
def list_members(call, channel_id):
    user_ids = sorted(call.state.members[call.channel(channel_id)["id"]])
    return [member(channel_id, each) for each in call.page(user_ids)]


@route("POST", "/channels/{channel_id}/members/ids")
def members_by_id(call, channel_id):
    user_ids = call.state.members[call.channel(channel_id)["id"]] & set(call.strings())
    return [member(channel_id, each) for each in user_ids]


@route("GET", "/channels/{channel_id}/members/{user_id}")
def get_member(call, channel_id, user_id):
    user_id = call.person(user_id)["id"]
    joined = user_id in call.state.members[call.channel(channel_id)["id"]]
    return found(member(channel_id, user_id) if joined else None, "channel_member")


@route("DELETE", "/channels/{channel_id}/members/{user_id}")
def remove_member(call, channel_id, user_id):
    channel, user, by = call.channel(channel_id), call.person(user_id), call.user
    valid(channel["team_id"] and channel["name"] != "town-square")
    user_id, name = get_member(call, channel_id, user_id)["user_id"], user["username"]
    call.state.members[channel_id].remove(user_id)
    call.hub.to_channel(channel_id, "user_removed", {"user_id": user_id, "remover_id": by["id"]})
    data = {"channel_id": channel_id, "remover_id": by["id"]}
    call.hub.publish({user_id}, "user_removed", data, user_id=user_id)
    if user is by:
        system_post(call, channel, by, "leave_channel", f"@{name} left.", username=name)
    else:
        props = {"removedUserId": user_id, "removedUsername": name}
        system_post(call, channel, by, "remove_from_channel", f"@{name} was removed.", **props)
    return OK
