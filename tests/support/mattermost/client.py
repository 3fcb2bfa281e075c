"""A synchronous client that uses only the public API, so it drives a real server just as well."""

import secrets
from dataclasses import dataclass

import httpx2

from .events import Events

PASSWORD = "Test-password-1"


def unique(prefix):
    return prefix + secrets.token_hex(5)


@dataclass(frozen=True)
class Team:
    id: str
    name: str


@dataclass(frozen=True)
class Channel:
    id: str
    name: str


class Person:
    """A human or a bot, acting with its own token."""

    def __init__(self, site, user, token):
        self.site = site
        self.id = user["id"]
        self.name = user["username"]
        self.token = token

    def __repr__(self):
        return f"<Person {self.name}>"

    def request(self, method, path, json=None, **options):
        """The raw response, whatever its status."""
        return self.site.request(self.token, method, path, json, **options)

    def api(self, method, path, json=None, **options):
        return checked(self.request(method, path, json, **options)).json()

    def post(self, channel, text, root=None, files=(), props=None):
        """`root` is a post, anywhere in the thread, or a root's id."""
        root_id = (root["root_id"] or root["id"]) if isinstance(root, dict) else root or ""
        body = {"channel_id": channel.id, "message": text, "root_id": root_id}
        return self.api("POST", "/posts", {**body, "file_ids": list(files), "props": props or {}})

    def edit(self, post, text):
        return self.api("PUT", f"/posts/{post['id']}/patch", {"message": text})

    def delete(self, post):
        self.api("DELETE", f"/posts/{post['id']}")

    def react(self, post, emoji):
        self.api(
            "POST", "/reactions", {"user_id": self.id, "post_id": post["id"], "emoji_name": emoji}
        )

    def reactions(self, post):
        found = self.api("GET", f"/posts/{post['id']}/reactions") or []
        return sorted(reaction["emoji_name"] for reaction in found)

    def direct(self, username):
        made = self.api("POST", "/channels/direct", [self.id, self.site.user_id(username)])
        return Channel(made["id"], made["name"])

    def group(self, *usernames):
        made = self.api("POST", "/channels/group", [self.id, *map(self.site.user_id, usernames)])
        return Channel(made["id"], made["name"])

    def upload(self, channel, name, data):
        form = {"data": {"channel_id": channel.id}, "files": {"files": (name, data)}}
        return self.api("POST", "/files", **form)["file_infos"][0]["id"]

    def download(self, file_id):
        return checked(self.request("GET", f"/files/{file_id}")).content

    def posts(self, channel, *, system=False):
        """The channel's posts, oldest first."""
        posts, page = {}, 0
        while True:
            params = {"page": page, "per_page": 200}
            listing = self.api("GET", f"/channels/{channel.id}/posts", params=params)
            posts |= {each: listing["posts"][each] for each in listing["order"]}
            if len(listing["order"]) < 200:
                break
            page += 1
        return [
            p for p in reversed(posts.values()) if system or not p["type"].startswith("system_")
        ]

    def events(self, **query):
        """Open a WebSocket; a context manager."""
        return Events(self.site.url, self.token, **query)


def checked(response):
    if response.is_error:
        request = response.request
        text = f"{request.method} {request.url.path}: {response.status_code} {response.text}"
        raise httpx2.HTTPStatusError(text, request=request, response=response)
    return response


class Site:
    """A fresh team on a server. Wherever a username is wanted, a Person will do."""

    def __init__(self, url, admin_token):
        self.url = url.rstrip("/")
        self.admin_token = admin_token
        self._http = httpx2.Client(base_url=self.url, timeout=30, trust_env=False)
        me = checked(self.request(admin_token, "GET", "/users/me")).json()
        self.admin = Person(self, me, admin_token)
        name = unique("team")
        team = self.admin.api("POST", "/teams", {"name": name, "display_name": name, "type": "O"})
        self.team = Team(team["id"], name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._http.close()

    def request(self, token, method, path, json=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self._http.request(method, f"/api/v4{path}", json=json, headers=headers, **options)

    def user_id(self, username):
        if isinstance(username, Person):
            return username.id
        return self.admin.api("GET", f"/users/username/{username}")["id"]

    def _join(self, person):
        member = {"team_id": self.team.id, "user_id": person.id}
        self.admin.api("POST", f"/teams/{self.team.id}/members", member)
        return person

    def _existing(self, name):
        # Usernames are server-wide, and a real server remembers earlier runs.
        response = self.admin.request("GET", f"/users/username/{name}")
        return None if response.status_code == 404 else checked(response).json()

    def person(self, name=None):
        name, password = name or unique("user"), PASSWORD
        if not self._existing(name):
            account = {"username": name, "email": f"{name}@example.test", "password": password}
            self.admin.api("POST", "/users", account)
        credentials = {"login_id": name, "password": password}
        login = checked(self.request(None, "POST", "/users/login", credentials))
        return self._join(Person(self, login.json(), login.headers["Token"]))

    def bot(self, name=None):
        name = name or unique("bot")
        if not self._existing(name):
            self.admin.api("POST", "/bots", {"username": name})
        user = self._existing(name)
        token = self.admin.api("POST", f"/users/{user['id']}/tokens", {"description": "tests"})
        return self._join(Person(self, user, token["token"]))

    def channel(self, *people, private=False):
        """A new channel holding these people and the administrator."""
        name = unique("room")
        fields = {"team_id": self.team.id, "name": name, "display_name": name}
        made = self.admin.api("POST", "/channels", {**fields, "type": "P" if private else "O"})
        channel = Channel(made["id"], name)
        for person in people:
            self.add(channel, person)
        return channel

    def add(self, channel, username):
        member = {"user_id": self.user_id(username)}
        self.admin.api("POST", f"/channels/{channel.id}/members", member)

    def remove(self, channel, username):
        self.admin.api("DELETE", f"/channels/{channel.id}/members/{self.user_id(username)}")

    def make_private(self, channel):
        self.admin.api("PUT", f"/channels/{channel.id}/privacy", {"privacy": "P"})

    def archive(self, channel):
        self.admin.api("DELETE", f"/channels/{channel.id}")

    def restore(self, channel):
        self.admin.api("POST", f"/channels/{channel.id}/restore")

    def webhook(self, channel):
        """A function that posts text through an incoming webhook that the administrator owns."""
        hook = self.admin.api("POST", "/hooks/incoming", {"channel_id": channel.id})

        def send(text):
            checked(self._http.post(f"/hooks/{hook['id']}", json={"text": text}))

        return send
