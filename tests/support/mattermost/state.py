"""What the server stores, and who may see it. Touched only from the server's own thread."""

import secrets
import time
from bisect import bisect_left, insort
from collections import defaultdict

MAX_POST_SIZE = 16_383
VERSION = "0.0.0-standin"


class ApiError(Exception):
    def __init__(self, status, error_id):
        super().__init__(error_id)
        self.status = status
        self.body = {
            "id": error_id,
            "message": error_id,
            "detailed_error": "",
            "request_id": new_id(),
            "status_code": status,
        }


def require(allowed):
    if not allowed:
        raise ApiError(403, "api.context.permissions.app_error")


def valid(condition):
    if not condition:
        raise ApiError(400, "api.context.invalid_body_param.app_error")


def found(row, kind):
    if row is None:
        raise ApiError(404, f"app.{kind}.get.missing.app_error")
    return row


def find(table, **fields):
    return next((row for row in table.values() if fields.items() <= row.items()), None)


def new_id():
    return secrets.token_hex(13)


def is_id(value):
    return isinstance(value, str) and len(value) == 26 and value.isalnum()


def is_admin(user):
    return "system_admin" in user["roles"]


def position(post):
    # Ids are random, so ties come back in no useful order, as from the real database.
    return post["create_at"], post["id"]


class State:
    def __init__(self):
        self.users, self.passwords, self.bots = {}, {}, {}
        self.sessions = {}  # secret -> user id
        self.tokens = {}  # access token id -> its record, secret included
        self.teams, self.channels = {}, {}
        self.members = defaultdict(set)  # team or channel id -> user ids
        self.posts = {}
        self.rows = defaultdict(list)  # channel id -> every row, history and tombstones included
        self.live = defaultdict(list)  # channel id -> undeleted posts, by position
        self.replies = defaultdict(list)  # root id -> undeleted replies
        self.reactions = defaultdict(dict)
        self.files, self.contents, self.hooks = {}, {}, {}
        self.pending = {}  # pending_post_id -> (when, post id or None while it is being saved)
        self.pending_lifetime = 30.0
        self.bot_creation = self.plugin_uploads = True
        self.plugins, self.enabled_plugins = {}, set()  # id -> its files, by path
        self.site_url = ""
        self.webapp = {}  # its files, by name
        self.max_file_size = 100 * 2**20
        self._clock = 0
        self.admin = self.add_user("admin", roles="system_admin system_user")
        self.admin_token = self.open_session(self.admin["id"])

    def now(self):
        # Never the same twice: a test that wants a tie asks for one, and the rest stay ordered.
        self._clock = max(self._clock + 1, time.time_ns() // 1_000_000)
        return self._clock

    def row(self, **fields):
        now = fields.get("create_at") or self.now()
        return {"id": new_id(), "update_at": now, "delete_at": 0, **fields, "create_at": now}

    def add_user(self, username, **fields):
        blank = dict.fromkeys(("email", "first_name", "last_name", "nickname"), "")
        user = self.row(**{**blank, "username": username, "roles": "system_user", **fields})
        self.users[user["id"]] = user
        return user

    def open_session(self, user_id):
        secret = new_id()
        self.sessions[secret] = user_id
        return secret

    def authenticate(self, secret):
        user = self.users.get(self.sessions.get(secret))
        return user if user and not user["delete_at"] else None

    def add_channel(self, **fields):
        blank = dict.fromkeys(("team_id", "display_name", "header", "purpose", "creator_id"), "")
        channel = self.row(**{**blank, "last_post_at": 0, "total_msg_count": 0, **fields})
        self.channels[channel["id"]] = channel
        return channel

    def belongs(self, user, place_id):
        """Whether the user has a member's rights in a team or channel."""
        return is_admin(user) or user["id"] in self.members[place_id]

    def can_see(self, user, channel):
        public = channel["type"] == "O" and self.belongs(user, channel["team_id"])
        return public or self.belongs(user, channel["id"])

    def store_post(self, **fields):
        blank = dict.fromkeys(("root_id", "original_id", "message", "type", "hashtags"), "")
        post = self.row(
            **{**blank, "edit_at": 0, "is_pinned": False, "props": {}, "file_ids": [], **fields}
        )
        self.posts[post["id"]] = post
        self.rows[post["channel_id"]].append(post)
        if post["delete_at"]:
            return post
        insort(self.live[post["channel_id"]], post, key=position)
        channel = self.channels[post["channel_id"]]
        channel["last_post_at"] = max(channel["last_post_at"], post["create_at"])
        channel["total_msg_count"] += 1
        if post["root_id"]:
            self.replies[post["root_id"]].append(post)
            self.posts[post["root_id"]]["update_at"] = post["update_at"]
        return post

    def live_post(self, post_id):
        post = self.posts.get(post_id)
        return post if post and not post["delete_at"] else None

    def bury(self, post, by):
        now = self.now()
        if post["root_id"]:
            self.replies[post["root_id"]].remove(post)
        live = self.live[post["channel_id"]]
        # Some versions write the root's props over those of its replies.
        props = {**post["props"], "deleteBy": by}
        for dead in [post, *self.replies.pop(post["id"], [])]:
            del live[bisect_left(live, position(dead), key=position)]
            dead.update(delete_at=now, update_at=now, props=props)

    def show(self, post):
        """A post as clients get it."""
        replies = self.replies.get(post["root_id"] or post["id"], ())
        shown = {**post, "pending_post_id": "", "reply_count": len(replies), "metadata": {}}
        if post["delete_at"]:
            shown["message"] = ""
            return shown
        if post["file_ids"]:
            shown["metadata"]["files"] = [self.files[each] for each in post["file_ids"]]
        else:
            del shown["file_ids"]  # some versions leave an empty list out
        if reactions := self.reactions.get(post["id"]):
            shown["metadata"]["reactions"] = list(reactions.values())
        return shown
