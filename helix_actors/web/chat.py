"""The built-in chat's API."""

from typing import Annotated

import attrs
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from helix_actors.chat.builtin import channels, files, membership, model, people, posts, reading
from helix_actors.chat.builtin.model import Channel, Draft, PeopleChanged
from helix_actors.services import Services
from helix_actors.store import rooms
from helix_actors.web.gate import NotLoggedIn, read_form
from helix_actors.web.logins import Login, PageGate
from protocols.chat import RoomKind
from protocols.routing import HELIX

_Time = Annotated[int, Field(ge=0, lt=2**63)]


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Invitation(_Form):
    code: str


class _Members(_Form):
    members: list[str] = []


class _NewChannel(_Members):
    name: str
    private: bool = False


class _Archived(_Form):
    archived: bool


class _Read(_Form):
    at: _Time


class _Page(_Form):
    before: _Time = 2**63 - 1
    limit: int = Field(default=50, gt=0, le=200)


class _Text(_Form):
    text: str


class _NewPost(_Text):
    thread: str | None = None
    files: list[str] = []
    key: str | None = Field(default=None, max_length=128)


class ChatApi:
    def __init__(self, services: Services) -> None:
        self._services, self._db, self._server = services, services.db, services.chats.server

    def routes(self, gate: PageGate) -> list[Route]:
        return [
            gate.route("POST", "channels/{id}/posts", self._post),
            gate.route("GET", "channels/{id}/posts", self._page),
            gate.open_route("POST", "login", self._log_in),
            gate.route("POST", "logout", self._log_out),
            gate.route("GET", "state", self._state),
            gate.route("POST", "channels", self._create),
            gate.route("POST", "directs", self._open_direct),
            gate.route("PATCH", "channels/{id}", self._archive),
            gate.route("PUT", "channels/{id}/members/{name}", self._set_member),
            gate.route("DELETE", "channels/{id}/members/{name}", self._set_member),
            gate.route("POST", "channels/{id}/read", self._mark_read),
            gate.route("POST", "channels/{id}/files", self._upload),
            gate.route("GET", "files/{id}", self._download),
            gate.route("GET", "posts/{id}/thread", self._thread),
            gate.route("PATCH", "posts/{id}", self._edit),
            gate.route("DELETE", "posts/{id}", self._delete),
            gate.route("PUT", "posts/{id}/reactions/{name}", self._react),
            gate.route("DELETE", "posts/{id}/reactions/{name}", self._react),
        ]

    async def _log_in(self, request: Request) -> object:
        code = (await read_form(request, _Invitation)).code
        if (token := await self._db.run(people.log_in, code)) is None:
            raise NotLoggedIn("that link has been used, or has expired; ask for a new one")
        return {"token": token}

    async def _log_out(self, login: Login, _: Request) -> None:
        await self._db.run(people.log_out, login.token)
        self._server.announce(PeopleChanged())

    async def _state(self, login: Login, _: Request) -> object:
        mattermost = self._services.config.mattermost
        seen = await self._db.run(channels.seen_by, login.user)
        defaults = await self._db.run(rooms.default_seats)
        return {
            "me": {"name": login.user.name, "operator": login.is_operator},
            "users": await self._db.run(people.everyone),
            "channels": [self._view(each, at, defaults.get(each.id)) for each, at in seen],
            "limits": {
                "post_length": model.POST_LENGTH,
                "file_bytes": model.FILE_BYTES,
                "files": model.FILES_IN_A_POST,
            },
            "mattermost": mattermost and mattermost.url,
        }

    async def _create(self, login: Login, request: Request) -> object:
        form = await read_form(request, _NewChannel)
        made = await self._server.change(
            membership.create, login.user, form.name, form.private, form.members
        )
        return self._view(made.channel)

    async def _open_direct(self, login: Login, request: Request) -> object:
        others = (await read_form(request, _Members)).members
        opened = await self._server.change(membership.open_direct, login.user, others)
        return self._view(opened.channel)

    async def _archive(self, login: Login, request: Request) -> None:
        login.require_operator()
        archived = (await read_form(request, _Archived)).archived
        await self._server.change(membership.set_archived, login.user, _id(request), archived)

    async def _set_member(self, login: Login, request: Request) -> None:
        change = membership.add if request.method == "PUT" else membership.remove
        await self._server.change(change, login.user, _id(request), request.path_params["name"])

    async def _mark_read(self, login: Login, request: Request) -> None:
        at = (await read_form(request, _Read)).at
        await self._db.run(channels.mark_read, login.user, _id(request), at)

    async def _page(self, login: Login, request: Request) -> object:
        page = _Page.model_validate(dict(request.query_params))
        return await self._db.run(reading.page, login.user, _id(request), page.before, page.limit)

    async def _thread(self, login: Login, request: Request) -> object:
        return await self._db.run(reading.thread, login.user, _id(request))

    async def _post(self, login: Login, request: Request) -> object:
        draft = Draft(**dict(await read_form(request, _NewPost)))
        return await self._server.post(login.user, _id(request), draft)

    async def _edit(self, login: Login, request: Request) -> object:
        text = self._server.clean((await read_form(request, _Text)).text)
        return (await self._server.change(posts.edit, login.user, _id(request), text)).posts[0]

    async def _delete(self, login: Login, request: Request) -> None:
        await self._server.change(posts.delete, login.user, _id(request), login.is_operator)

    async def _react(self, login: Login, request: Request) -> None:
        emoji, present = request.path_params["name"], request.method == "PUT"
        await self._server.change(posts.react, login.user, _id(request), emoji, present)

    async def _upload(self, login: Login, request: Request) -> object:
        files.check_size(int(request.headers.get("Content-Length", 0)))
        name = self._server.clean(request.query_params.get("name", ""))
        return await files.upload(self._db, login.user, _id(request), name, request.stream())

    async def _download(self, login: Login, request: Request) -> object:
        size = await self._db.run(files.size_of, login.user, _id(request))
        headers = {
            "Content-Length": str(size),
            "Content-Disposition": "attachment",
            "Cache-Control": "no-store",
        }
        parts = files.parts(self._db, _id(request), size)
        return StreamingResponse(parts, 200, headers, "application/octet-stream")

    def _view(self, channel: Channel, read_at: int = 0, default_seat: str | None = None) -> object:
        is_general = (channel.kind, channel.name) == (RoomKind.CHANNEL, model.GENERAL)
        rule = self._services.config.unaddressed(
            channel.name, mapped=is_general or bool(default_seat)
        )
        routing = {"unaddressed": rule, "default_seat": default_seat or HELIX}
        return {**attrs.asdict(channel), **routing, "read_at": read_at}


def _id(request: Request) -> str:
    return str(request.path_params["id"])
