"""A client of the built-in chat with the Mattermost client's ways, so one suite drives both."""

import json

import httpx2

from tests.support.mattermost.client import Channel, checked, unique
from tests.support.websocket import Socket


def as_mattermost(post):
    return {
        **post,
        "root_id": post["thread"] or "",
        "create_at": post["created_at"],
        "message": post["text"],
        "user_id": post["author"]["name"],
        "file_ids": [file["id"] for file in post["files"]],
        "props": {"helix_key": post["key"] or ""},
    }


class Events(Socket):
    """What a page hears. The greeting says which login it is, and for a terminal, what it wants."""

    def __init__(self, url, path="live", **greeting):
        super().__init__(f"{url}/api/{path}")
        self.send(greeting)

    def next(self, timeout=10):
        message = json.loads(self.text(timeout))
        return {**message, "post": as_mattermost(message["post"])} if "post" in message else message

    def expect(self, name, timeout=10, **post):
        kind = "post" if name == "posted" else name
        return self.until(
            lambda m: m.get("type") == kind and post.items() <= m.get("post", {}).items(), timeout
        )


class Person:
    def __init__(self, site, name, token):
        self.site, self.name, self.id, self.token = site, name, name, token

    def __str__(self):
        return self.name

    def request(self, method, path, json=None, **options):
        return self.site.request(self.token, method, path, json, **options)

    def api(self, method, path, json=None, **options):
        return checked(self.request(method, path, json, **options)).json()

    def post(self, channel, text, root=None, files=()):
        thread = (root["root_id"] or root["id"]) if isinstance(root, dict) else root
        body = {"text": text, "thread": thread, "files": list(files)}
        return as_mattermost(self.api("POST", f"/channels/{channel.id}/posts", body))

    def edit(self, post, text):
        return as_mattermost(self.api("PATCH", f"/posts/{post['id']}", {"text": text}))

    def delete(self, post):
        self.api("DELETE", f"/posts/{post['id']}")

    def react(self, post, emoji):
        self.api("PUT", f"/posts/{post['id']}/reactions/{emoji}")

    def reactions(self, post):
        (now,) = (
            p for p in self.api("GET", f"/posts/{post['id']}/thread") if p["id"] == post["id"]
        )
        return sorted(reaction["emoji"] for reaction in now["reactions"])

    def group(self, *names):
        made = self.api("POST", "/directs", {"members": list(map(str, names))})
        return Channel(made["id"], made["name"])

    direct = group

    def upload(self, channel, name, data):
        path = f"/channels/{channel.id}/files"
        return self.api("POST", path, params={"name": name}, content=data)["id"]

    def download(self, file_id):
        return checked(self.request("GET", f"/files/{file_id}")).content

    def posts(self, channel, *, system=False):
        """The channel's posts, oldest first."""
        found, query = [], {"limit": 200}
        while page := self.api("GET", f"/channels/{channel.id}/posts", params=query):
            query["before"] = page[0]["created_at"]
            for post in page:
                thread = post["replies"] and self.request("GET", f"/posts/{post['id']}/thread")
                found += thread.json() if thread and thread.is_success else [post]
        found.sort(key=lambda post: post["created_at"])
        return [as_mattermost(p) for p in found if system or p["author"]["kind"] != "system"]

    def events(self):
        events = Events(self.site.url, token=self.token)
        events.expect("ready")
        return events


class Site:
    def __init__(self, helix):
        self._helix = helix
        self._http = httpx2.Client(timeout=30, trust_env=False)
        self.admin = self.log_in(helix.call("person.invite"))
        channels = self.admin.api("GET", "/state")["channels"]
        self.general = next((Channel(c["id"], c["name"]) for c in channels), None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._http.close()

    @property
    def url(self):
        return self._helix.url

    def request(self, token, method, path, json=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        url = f"{self.url}/api{path}"
        return self._http.request(method, url, json=json, headers=headers, **options)

    def log_in(self, invitation):
        code = invitation["link"].partition("#login=")[2]
        token = checked(self.request(None, "POST", "/login", {"code": code})).json()["token"]
        return Person(self, invitation["name"], token)

    def person(self, name=None):
        return self.log_in(self._helix.call("person.invite", name=name or unique("user")))

    def user_id(self, name):
        return str(name)

    def channel(self, *members, private=False):
        body = {"name": unique("room"), "private": private, "members": list(map(str, members))}
        made = self.admin.api("POST", "/channels", body)
        return Channel(made["id"], made["name"])

    def add(self, channel, name):
        self.admin.api("PUT", f"/channels/{channel.id}/members/{name}")

    def remove(self, channel, name):
        self.admin.api("DELETE", f"/channels/{channel.id}/members/{name}")

    def archive(self, channel):
        self.admin.api("PATCH", f"/channels/{channel.id}", {"archived": True})

    def restore(self, channel):
        self.admin.api("PATCH", f"/channels/{channel.id}", {"archived": False})
