"""Writing posts: creation, edits, deletion, webhooks, reactions and typing."""

import json
import re
import time

from starlette.responses import PlainTextResponse

from .state import MAX_POST_SIZE, ApiError, found, is_admin, require, valid
from .web import OK, Routes

route = Routes()
HASHTAG = re.compile(r"(?<!\S)#[^\W\d_][\w.-]*[^\W_]")
PLAIN_TYPES = ("", "me", "slack_attachment")


def announce(state, hub, post, pending_id=""):
    channel = state.channels[post["channel_id"]]
    sender = "@" + state.users[post["user_id"]]["username"]
    shown = {**state.show(post), "pending_post_id": pending_id}
    data = {
        "post": json.dumps(shown),
        "channel_type": channel["type"],
        "channel_name": channel["name"],
        "channel_display_name": sender if channel["type"] == "D" else channel["display_name"],
        "sender_name": sender,
        "team_id": channel["team_id"],
        "set_online": True,
    }
    if post["file_ids"]:
        data["otherFile"] = "true"
    hub.to_channel(channel["id"], "posted", data)
    return shown


def content(message, props):
    """The checked columns that a new post and an edit share."""
    message = re.sub("[\ud800-\udfff]", "\ufffd", message)  # as Go's JSON decoder does
    hashtags = " ".join(HASHTAG.findall(message))
    if len(message) > MAX_POST_SIZE:
        raise ApiError(400, "model.post.is_valid.message_length.app_error")
    if len(hashtags) > 1000:  # the stricter reading: 5.37 trims the list instead
        raise ApiError(400, "model.post.is_valid.hashtags.app_error")
    if "\0" in message:
        raise ApiError(500, "app.post.save.app_error")
    return {"message": message, "hashtags": hashtags, "props": props}


def writable(channel):
    if channel["delete_at"]:
        raise ApiError(400, "api.post.create_post.can_not_post_to_deleted.error")
    return channel


def earlier_post(state, key):
    when, post_id = state.pending.get(key, (float("-inf"), None))
    if not key or time.monotonic() - when >= state.pending_lifetime:
        return None
    if post_id is None:
        raise ApiError(500, "api.post.deduplicate_create_post.pending")
    if not state.live_post(post_id):
        raise ApiError(500, "api.post.deduplicate_create_post.failed_to_get")
    return state.posts[post_id]


def check_root(state, root_id, channel):
    root = state.live_post(root_id)
    if root and root["channel_id"] != channel["id"]:
        raise ApiError(400, "api.post.create_post.channel_root_id.app_error")
    if not root or root["root_id"]:
        raise ApiError(400, "api.post.create_post.root_id.app_error")


def attach(state, post, file_ids):
    for file_id in file_ids:
        info = state.files.get(file_id)
        if info and info["user_id"] == post["user_id"] and "post_id" not in info:
            info["post_id"] = post["id"]
            post["file_ids"].append(file_id)


@route("POST", "/posts", 201)
def create_post(call):
    state, key, kind = call.state, call.field("pending_post_id"), call.field("type")
    channel = writable(call.channel(call.field("channel_id")))
    valid(kind in PLAIN_TYPES or kind.startswith("custom_"))
    if earlier := earlier_post(state, key):
        return state.show(earlier)
    if call.field("id"):
        raise ApiError(400, "app.post.save.existing.app_error")
    if root_id := call.field("root_id"):
        check_root(state, root_id, channel)
    file_ids = call.field("file_ids", list)
    if len(json.dumps(file_ids, separators=(",", ":"))) > 300:
        raise ApiError(400, "model.post.is_valid.file_ids.app_error")
    props = call.field("props", dict) | ({"from_bot": "true"} if call.user.get("is_bot") else {})
    post = state.store_post(
        channel_id=channel["id"],
        user_id=call.user["id"],
        root_id=root_id,
        type=kind,
        create_at=call.field("create_at", int) if is_admin(call.user) else 0,
        **content(call.field("message"), props),
    )
    attach(state, post, file_ids)
    if key:
        state.pending[key] = time.monotonic(), post["id"]
    return announce(state, call.hub, post, key)


def own_post(call, post_id):
    post = call.state.live_post(post_id)
    require(post and (post["user_id"] == call.user["id"] or is_admin(call.user)))
    writable(call.channel(post["channel_id"]))
    return post


@route("PUT", "/posts/{post_id}/patch")
def edit_post(call, post_id):
    state, post = call.state, own_post(call, post_id)
    valid(not post["type"].startswith("system_"))
    changes = content(
        post["message"] if call.json.get("message") is None else call.field("message"),
        post["props"] if call.json.get("props") is None else call.field("props", dict),
    )
    now = state.now()
    history = {key: value for key, value in post.items() if key != "id"}
    state.store_post(**history | {"original_id": post_id, "update_at": now, "delete_at": now})
    edited = changes["message"] != post["message"]
    post.update(changes, update_at=now, edit_at=now if edited else post["edit_at"])
    shown = state.show(post)
    call.hub.to_channel(post["channel_id"], "post_edited", {"post": json.dumps(shown)})
    return shown


@route("DELETE", "/posts/{post_id}")
def delete_post(call, post_id):
    found(call.state.live_post(post_id), "post")
    post = own_post(call, post_id)
    data = {"post": json.dumps(call.state.show(post))}
    call.state.bury(post, call.user["id"])
    channel_id = post["channel_id"]
    members = call.state.members[channel_id]
    admins = {each for each in members if is_admin(call.state.users[each])}
    for audience, extra in (members - admins, {}), (admins, {"delete_by": call.user["id"]}):
        call.hub.publish(audience, "post_deleted", data | extra, channel_id=channel_id)
    return OK


@route("POST", "/posts/ephemeral", 201)
def ephemeral(call):
    require(is_admin(call.user))
    user_id = call.field("user_id")
    post = call.state.row(**call.field("post", dict))
    post.update(user_id=call.user["id"], type="system_ephemeral")
    call.hub.publish({user_id}, "ephemeral_message", {"post": json.dumps(post)}, user_id=user_id)
    return post


@route("POST", "/hooks/incoming", 201)
def create_hook(call):
    require(is_admin(call.user))
    channel = call.channel(call.field("channel_id"))
    hook = call.state.row(channel_id=channel["id"], user_id=call.user["id"])
    call.state.hooks[hook["id"]] = hook
    return hook


@route("POST", "/hooks/{hook_id}", public=True, prefix="")
def run_hook(call, hook_id):
    hook = call.state.hooks.get(hook_id)
    valid(hook and call.field("text"))
    post = call.state.store_post(
        channel_id=writable(call.state.channels[hook["channel_id"]])["id"],
        user_id=hook["user_id"],
        **content(call.field("text"), call.field("props", dict) | {"from_webhook": "true"}),
    )
    announce(call.state, call.hub, post)
    return PlainTextResponse("ok")


def reactable(call, user_id, post_id):
    post = call.state.live_post(post_id)
    require(post and user_id == call.user["id"])
    require(not call.channel(post["channel_id"])["delete_at"])
    return post


def reacted(call, post, event, reaction):
    post["update_at"] = call.state.now()
    call.hub.to_channel(post["channel_id"], event, {"reaction": json.dumps(reaction)})


@route("POST", "/reactions")
def react(call):
    user_id, post_id, emoji = map(call.field, ("user_id", "post_id", "emoji_name"))
    valid(re.fullmatch(r"[\w+-]{1,64}", emoji, re.ASCII))
    post = reactable(call, user_id, post_id)
    reaction = {"user_id": user_id, "post_id": post_id, "emoji_name": emoji}
    reaction["create_at"] = call.state.now()
    call.state.reactions[post_id][user_id, emoji] = reaction
    reacted(call, post, "reaction_added", reaction)
    return reaction


@route("GET", "/posts/{post_id}/reactions")
def reactions(call, post_id):
    post = call.state.live_post(post_id)
    require(post and call.channel(post["channel_id"]))
    return list(call.state.reactions[post_id].values()) or None


@route("DELETE", "/users/{user_id}/posts/{post_id}/reactions/{emoji}")
def unreact(call, user_id, post_id, emoji):
    user_id = call.person(user_id)["id"]
    post = reactable(call, user_id, post_id)
    if reaction := call.state.reactions[post_id].pop((user_id, emoji), None):
        reacted(call, post, "reaction_removed", reaction)
    return OK


@route("POST", "/users/{user_id}/typing")
def typing(call, user_id):
    require(call.person(user_id) is call.user)
    channel_id, typist = call.channel(call.field("channel_id"))["id"], call.user["id"]
    data = {"user_id": typist, "parent_id": call.field("parent_id")}
    others = call.state.members[channel_id] - {typist}
    call.hub.publish(others, "typing", data, channel_id=channel_id, omit_users={typist: True})
    return OK
