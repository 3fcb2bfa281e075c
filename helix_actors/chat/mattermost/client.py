"""The `Chat` interface, on Mattermost."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import trio
from attrs import evolve

from helix_actors.chat.interface import (
    ChannelChanged,
    ChatEvent,
    ChatRefused,
    Gap,
    History,
    Presence,
    Reacted,
    TokenRejected,
)
from helix_actors.chat.mattermost import branching, openness, wire
from helix_actors.chat.mattermost.history import read_history
from helix_actors.chat.mattermost.rest import Rest, Upload
from helix_actors.chat.mattermost.sessions import Sessions
from helix_actors.chat.mattermost.stream import Stream
from helix_actors.chat.spool import Spool
from helix_actors.credentials import Bot
from protocols.chat import Attachment, Author, Channel, Post, RoomKind

_NAMES_KEPT_SECONDS = 60
_MOST_USERS_KEPT = 10_000
_BATCH = 100


class Mattermost:
    name = "mattermost"

    def __init__(self, url: str, read_bots: Callable[[], Mapping[str, Bot]]) -> None:
        self.post_length = 4000  # what the oldest servers allow, until `check` has asked
        self.file_bytes = 100 * 2**20  # the default
        self.site_url = url
        """The address that people open, once `check` has asked."""
        self.sessions = Sessions(url)
        self._rest = Rest(url, "a bot's token; run `helix init` again to make a new one")
        self._read_bots = read_bots
        self._streams: dict[str, Stream] = {}
        self._readers: dict[str, str] = {}
        """By channel, a seat that was last known to be in it."""
        self._users: dict[str, wire.User] = {}
        self._names: dict[str, bool] = {}
        self._names_expire = 0.0
        self._load_bots()

    async def aclose(self) -> None:
        await self._rest.aclose()
        await self.sessions.aclose()

    def link(self, channel_id: str, post_id: str, thread: str | None) -> str:
        return f"{self.site_url}/_redirect/pl/{post_id}"

    async def check(self, seat: str) -> None:
        self._load_bots()  # `helix init` may have replaced a token
        await self._call(seat, "GET", "/users/me")
        self._follow(await self._call(seat, "GET", "/config/client", format="old"))

    def _follow(self, settings: Mapping[str, str]) -> None:
        self.post_length = int(settings.get("MaxPostSize") or self.post_length)
        self.file_bytes = int(settings.get("MaxFileSize") or self.file_bytes)
        self.site_url = settings.get("SiteURL") or self._rest.url

    async def listen(self, seat: str, report: Callable[[ChatEvent], None]) -> NoReturn:
        await self.check(seat)  # the WebSocket takes any token, and says nothing to a bad one
        stream = self._streams.setdefault(seat, Stream(self._rest))
        await stream.run(self._bot(seat).token, report, partial(self._translate, seat))

    async def channels(self, seat: str) -> dict[str, int]:
        joined = await openness.joined(partial(self._call, seat))
        self._readers |= dict.fromkeys(joined, seat)
        return joined

    async def open_channels(self, seat: str, channel_id: str) -> Collection[str]:
        try:
            return await openness.open_channels(partial(self._call, seat), channel_id)
        except ChatRefused:  # what cannot be shown to be open is not
            return ()

    async def presence(self, channel_id: str, seats: Collection[str]) -> Presence | None:
        if not all(seat in self._bots for seat in seats):
            self._load_bots()  # `helix init` may have made one since
        path = f"/channels/{channel_id}"
        by_id = {self._bots[seat].user_id: seat for seat in seats if seat in self._bots}
        rejected = None
        for seat in sorted(by_id.values(), key=lambda s: s != self._readers.get(channel_id)):
            try:
                found = await self._call(seat, "POST", f"{path}/members/ids", list(by_id))
                channel = wire.Channel.model_validate(await self._call(seat, "GET", path))
            except ChatRefused:
                continue
            except TokenRejected as error:
                rejected = error
                continue
            members = frozenset(by_id[member["user_id"]] for member in found)
            if seat in members:
                self._readers[channel_id] = seat
                return Presence(await self._named(seat, channel), members, reader=seat)
        if rejected:
            raise rejected
        return None

    async def has_member(self, seat: str, channel_id: str, user_id: str) -> bool:
        try:
            found = await self._call(seat, "POST", f"/channels/{channel_id}/members/ids", [user_id])
            users = await self._look_up(seat, "ids", [member["user_id"] for member in found])
        except ChatRefused:
            return False
        return any(not user.delete_at for user in users)

    async def history(self, seat: str, channel_id: str, after_ms: int) -> History:
        began_ms = max((stream.server_ms for stream in self._streams.values()), default=0)
        posts = Spool()

        async def take(page: list[wire.Post]) -> None:
            posts.add_older(await self._decode(seat, page))

        whole = await read_history(partial(self._page, seat, channel_id), after_ms, take)
        newest_ms = max((post.created_at for post in posts.landmarks), default=0)
        return History(posts, whole, max(began_ms, newest_ms))

    async def find(self, seat: str, channel_id: str, key: str, after_ms: int) -> str | None:
        copies: list[str] = []

        async def take(page: list[wire.Post]) -> None:
            own = (post for post in page if post.user_id == self._bot(seat).user_id)
            copies[:0] = [p.id for p in own if (p.props or {}).get(wire.KEY_PROP) == key]

        fetch = partial(self._page, seat, channel_id)
        await read_history(fetch, after_ms, take, with_every_edit=False)
        return next(iter(copies), None)

    async def people(self, seat: str, names: Collection[str]) -> set[str]:
        if trio.current_time() > self._names_expire:
            self._names, self._names_expire = {}, trio.current_time() + _NAMES_KEPT_SECONDS
        known = self._names
        unknown = [name for name in names if name not in known]
        found = {user.username for user in await self._look_up(seat, "usernames", unknown)}
        known.update((name, name in found) for name in unknown)
        return {name for name in names if known[name]}

    async def send(
        self,
        seat: str,
        channel_id: str,
        thread: str | None,
        text: str,
        key: str,
        files: Sequence[str] = (),
    ) -> str:
        post = {
            "channel_id": channel_id,
            "root_id": thread or "",
            "message": text,
            "file_ids": files,
            "props": {wire.KEY_PROP: key},
            "pending_post_id": f"{self._bot(seat).user_id}:{channel_id}:{key}",
        }
        return str((await self._call(seat, "POST", "/posts", post))["id"])

    async def delete(self, seat: str, post_id: str) -> None:
        await self._call(seat, "DELETE", f"/posts/{post_id}")

    async def edit(self, seat: str, post_id: str, text: str) -> None:
        await self._call(seat, "PUT", f"/posts/{post_id}/patch", {"message": text})

    async def react(self, seat: str, post_id: str, emoji: str, *, present: bool = True) -> None:
        user_id = self._bot(seat).user_id
        if present:
            reaction = {"user_id": user_id, "post_id": post_id, "emoji_name": emoji}
            await self._call(seat, "POST", "/reactions", reaction)
        else:
            await self._call(seat, "DELETE", f"/users/{user_id}/posts/{post_id}/reactions/{emoji}")

    async def reactions(self, seat: str, post_id: str) -> list[tuple[Author, str]]:
        found = await self._call(seat, "GET", f"/posts/{post_id}/reactions") or []
        others = {reaction["user_id"] for reaction in found} - self._seats.keys()
        users = {user.id: user for user in await self._look_up(seat, "ids", list(others))}
        return [
            (users[r["user_id"]].decode(), r["emoji_name"]) for r in found if r["user_id"] in users
        ]

    async def show_typing(self, seat: str, channel_id: str, thread: str | None) -> None:
        where = {"channel_id": channel_id, "parent_id": thread or ""}
        await self._call(seat, "POST", "/users/me/typing", where)

    async def direct_channel(self, seat: str, user_id: str) -> str:
        pair = [self._bot(seat).user_id, user_id]
        return str((await self._call(seat, "POST", "/channels/direct", pair))["id"])

    async def branch_off(
        self,
        seat: str,
        origin: str,
        name: str,
        purpose: str,
        seats: Collection[str],
        invited: Collection[str],
    ) -> str:
        return await branching.branch_off(
            *(partial(self._call, seat), partial(self._look_up, seat), origin, name, purpose),
            maker=self._bot(seat).user_id,
            bots=[self._bot(each).user_id for each in seats],
            invited=invited,
        )

    async def upload(self, seat: str, channel_id: str, name: str, file: BinaryIO) -> str:
        form = Upload({"channel_id": channel_id}, {"files": (name, file)})
        made = await self._call(seat, "POST", "/files", form)
        return str(made["file_infos"][0]["id"])

    async def download(self, seat: str, file: Attachment, to: Path) -> None:
        async with (
            self._rest.stream(self._bot(seat).token, "GET", f"/files/{file.id}") as response,
            await trio.open_file(to, "wb") as copy,
        ):
            async for chunk in response.aiter_bytes():
                await copy.write(chunk)

    async def _page(self, seat: str, channel_id: str, **query: object) -> wire.Page:
        path = f"/channels/{channel_id}/posts"
        page = await self._call(seat, "GET", path, skipFetchThreads="true", **query)
        return wire.Page.model_validate(page)

    async def _named(self, seat: str, channel: wire.Channel) -> Channel:
        """A direct message's own name is a pair of ids. Call it after the other party."""
        decoded = channel.decode()
        if decoded.kind is RoomKind.DIRECT:
            others = list(set(channel.name.split("__")) - {self._bot(seat).user_id})
            for user in await self._look_up(seat, "ids", others):
                return evolve(decoded, name=f"@{user.username}")
        return decoded

    async def _translate(self, seat: str, frame: wire.Frame) -> ChatEvent | None:
        data = frame.data or {}
        match frame.event:
            case "posted" | "post_edited" | "post_deleted":
                post = wire.Post.model_validate_json(data["post"])
                if frame.event == "post_deleted":  # it comes as it was before
                    post.delete_at = post.delete_at or 1
                elif post.type == "system_ephemeral":
                    return None
                return (await self._decode(seat, [post]))[0]
            case "user_added" | "user_removed" if data.get("user_id", "") not in {"", *self._seats}:
                return None
            case "user_added" | "user_removed" | "channel_updated" | "channel_restored":
                channel_id = data.get("channel_id") or (
                    frame.broadcast and frame.broadcast.channel_id
                )
                if channel_id:
                    self._readers.setdefault(channel_id, seat)
                return ChannelChanged(channel_id) if channel_id else None
            case "channel_created":  # its maker is sent no `user_added`
                return ChannelChanged(data["channel_id"])
            case "reaction_added":
                reaction = json.loads(data["reaction"])
                return None if reaction["user_id"] in self._seats else Reacted(reaction["post_id"])
            case "leave_team" if data.get("user_id") in self._seats:
                return Gap()  # it has left every channel there, and no event says which
        self._note(frame.event, data)
        return None

    def _note(self, event: str | None, data: Mapping[str, Any]) -> None:
        """Some events only outdate what is remembered here."""
        match event:
            case "user_updated" | "new_user":
                self._users.pop(data.get("user", {}).get("id"), None)
                self._names_expire = 0
            case "config_changed":
                self._follow(data["config"])

    async def _decode(self, seat: str, posts: Sequence[wire.Post]) -> list[Post]:
        authors = {post.user_id: self._users.get(post.user_id) for post in posts}
        if len(self._users) > _MOST_USERS_KEPT:
            self._users.clear()
        strangers = [user_id for user_id, user in authors.items() if user is None]
        for user in await self._look_up(seat, "ids", strangers):
            authors[user.id] = self._users[user.id] = user
        # An author whom the server will not name is trusted no further than a bot.
        return [
            post.decode(
                authors[post.user_id]
                or wire.User(id=post.user_id, username="someone", is_bot=True),
                self._seats,
            )
            for post in posts
        ]

    async def _look_up(self, seat: str, by: str, values: Sequence[str]) -> list[wire.User]:
        pages = [
            await self._call(seat, "POST", f"/users/{by}", values[start : start + _BATCH])
            for start in range(0, len(values), _BATCH)
        ]
        return [wire.User.model_validate(user) for user in chain(*pages)]

    async def _call(
        self, seat: str, method: str, path: str, body: object = None, **query: Any
    ) -> Any:
        return await self._rest.call(self._bot(seat).token, method, path, body, **query)

    def _bot(self, seat: str) -> Bot:
        if seat not in self._bots:
            raise TokenRejected(f"the seat `{seat}` has no bot yet; run `helix init`")
        return self._bots[seat]

    def _load_bots(self) -> None:
        self._bots = self._read_bots()
        self._seats = {bot.user_id: seat for seat, bot in self._bots.items()}
