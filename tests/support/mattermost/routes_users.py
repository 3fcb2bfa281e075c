"""Users, bots, tokens and the server's description of itself."""

import re

from starlette.responses import JSONResponse

from .routes_channels import open_direct
from .routes_posts import announce
from .state import MAX_POST_SIZE, VERSION, ApiError, find, found, is_admin, new_id, require, valid
from .web import OK, Routes

route = Routes()
RESERVED = {"all", "channel", "matterbot", "system"}


@route("GET", "/system/ping", public=True)
def ping(call):
    return OK


@route("GET", "/config/client", public=True)
def client_config(call):
    if call.query.get("format") != "old":
        raise ApiError(501, "api.config.client.old_format.app_error")
    config = {
        "Version": VERSION,
        "SiteName": "Mattermost",
        "EnableBotAccountCreation": str(call.state.bot_creation).lower(),
    }
    if call.user:
        config |= {"MaxPostSize": str(MAX_POST_SIZE), "MaxFileSize": str(call.state.max_file_size)}
        config["SiteURL"] = call.state.site_url
    return config


def free_username(call):
    name = call.field("username").lower()
    if name in RESERVED or not re.fullmatch(r"[a-z0-9._-]{1,64}", name):
        raise ApiError(400, "model.user.is_valid.username.app_error")
    if find(call.state.users, username=name):
        raise ApiError(400, "app.user.save.username_exists.app_error")
    return name


@route("POST", "/users", 201)
def create_user(call):
    require(is_admin(call.user))
    valid("@" in call.field("email") and call.field("password"))
    user = call.state.add_user(free_username(call), email=call.field("email"))
    call.state.passwords[user["id"]] = call.field("password")
    return user


@route("POST", "/users/login", public=True)
def login(call):
    state, name = call.state, call.field("login_id")
    user = find(state.users, username=name) or find(state.users, email=name)
    if not user or user["delete_at"] or state.passwords.get(user["id"]) != call.field("password"):
        raise ApiError(401, "api.user.login.invalid_credentials_email_username")
    response = JSONResponse(user, headers={"Token": (token := state.open_session(user["id"]))})
    if call.headers.get("x-requested-with") == "XMLHttpRequest":
        response.set_cookie("MMAUTHTOKEN", token, httponly=True, samesite=None)
    return response


@route("POST", "/users/logout")
def log_out(call):
    del call.state.sessions[call.headers["authorization"].partition(" ")[2]]
    return OK


@route("DELETE", "/users/{user_id}")
def deactivate(call, user_id):
    require(is_admin(call.user))
    call.person(user_id)["delete_at"] = call.state.now()
    return OK


@route("POST", "/users/ids")
def users_by_id(call):
    wanted = set(call.strings())
    return [user for user in call.state.users.values() if user["id"] in wanted]


@route("POST", "/users/usernames")
def users_by_name(call):
    wanted = set(call.strings())
    return [user for user in call.state.users.values() if user["username"] in wanted]


@route("GET", "/users/username/{name}")
def user_by_name(call, name):
    return found(find(call.state.users, username=name.lower()), "user")


@route("GET", "/users/{user_id}")
def get_user(call, user_id):
    return call.person(user_id)


@route("POST", "/users/{user_id}/demote")
def make_guest(call, user_id):
    require(is_admin(call.user))
    call.person(user_id)["roles"] = "system_guest"
    return OK


@route("POST", "/bots", 201)
def create_bot(call):
    state = call.state
    require(is_admin(call.user))
    if not state.bot_creation:
        raise ApiError(403, "api.bot.create_disabled")
    user = state.add_user(free_username(call), is_bot=True, first_name=call.field("display_name"))
    bot = state.bots[user["id"]] = {
        **{key: user[key] for key in ("username", "create_at", "update_at", "delete_at")},
        "user_id": user["id"],
        "owner_id": call.user["id"],
        "display_name": call.field("display_name"),
        "description": call.field("description"),
    }
    greeting = state.store_post(
        channel_id=open_direct(call, user["id"], call.user["id"])["id"],
        user_id=user["id"],
        type="add_bot_teams_channels",
        message="This bot is in no team or channel yet.",
        props={"from_bot": "true"},
    )
    announce(state, call.hub, greeting)
    return bot


@route("GET", "/bots")
def list_bots(call):
    require(is_admin(call.user))
    bots = call.state.bots.values()
    return call.page([bot for bot in bots if call.flag("include_deleted") or not bot["delete_at"]])


@route("GET", "/bots/{user_id}")
def get_bot(call, user_id):
    bot = found(call.state.bots.get(user_id), "bot")
    visible = is_admin(call.user) and (call.flag("include_deleted") or not bot["delete_at"])
    return found(bot if visible else None, "bot")


def set_deleted(call, user_id, delete_at):
    bot = found(call.state.bots.get(user_id) if is_admin(call.user) else None, "bot")
    bot["delete_at"] = call.state.users[user_id]["delete_at"] = delete_at
    return bot


@route("POST", "/bots/{user_id}/enable")
def enable_bot(call, user_id):
    return set_deleted(call, user_id, 0)


@route("POST", "/bots/{user_id}/disable")
def disable_bot(call, user_id):
    return set_deleted(call, user_id, call.state.now())


@route("POST", "/users/{user_id}/tokens")
def create_token(call, user_id):
    user = call.person(user_id)
    valid(call.field("description"))
    require(is_admin(call.user))
    if not user.get("is_bot"):
        raise ApiError(501, "app.user_access_token.disabled")
    token = {
        "id": new_id(),
        "token": call.state.open_session(user["id"]),
        "user_id": user["id"],
        "description": call.field("description"),
        "is_active": True,
    }
    call.state.tokens[token["id"]] = token
    return token


@route("GET", "/users/{user_id}/tokens")
def list_tokens(call, user_id):
    require(is_admin(call.user))
    owner = call.person(user_id)["id"]
    tokens = [token for token in call.state.tokens.values() if token["user_id"] == owner]
    return [{k: v for k, v in token.items() if k != "token"} for token in call.page(tokens)]


@route("POST", "/users/tokens/revoke")
def revoke_token(call):
    require(is_admin(call.user))
    token = found(call.state.tokens.pop(call.field("token_id"), None), "user_access_token")
    del call.state.sessions[token["token"]]
    return OK
