"""The way in. Every route of the API passes here, and so needs a login.

A login is a bearer token. A cookie would also go to every other port of the same host, where a
seat with tools can listen.
"""

import json
import logging
import traceback
from collections.abc import Awaitable, Callable
from typing import TypeVar

import asyncpg
import attrs
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from helix_actors.chat.builtin import channels, people
from helix_actors.chat.builtin.model import Forbidden, NotFound, TooLarge, User
from helix_actors.errors import HelixError, Outage
from helix_actors.services import Services
from protocols.control import LINE_LIMIT

Form = TypeVar("Form", bound=BaseModel)


class NotLoggedIn(HelixError):
    pass


_STATUSES = {NotLoggedIn: 401, Forbidden: 403, NotFound: 404, TooLarge: 413, Outage: 503}


@attrs.frozen
class Login:
    user: User
    token: str = attrs.field(repr=False)
    is_operator: bool

    def require_operator(self) -> None:
        if not self.is_operator:
            raise Forbidden("only an operator may do that")


class Gate:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def admit(self, token: str) -> Login:
        services, chats = self._services, self._services.chats
        if (user := await services.db.run(people.logged_in, token)) is None:
            raise NotLoggedIn("you are not logged in; ask an operator for a link")
        return Login(user, token, user.name in chats.operators(services.config, chats.built_in))

    async def may_look_into(self, login: Login, channel_id: str | None) -> bool:
        """At its councils and its order. Its posts are for its members alone."""
        channel = await self._services.db.run(channels.get, channel_id or "")
        return login.is_operator or bool(channel and channel.admits(login.user))

    def route(
        self, method: str, path: str, handle: Callable[[Login, Request], Awaitable[object]]
    ) -> Route:
        async def admitted(request: Request) -> object:
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            return await handle(await self.admit(token), request)

        return self.open_route(method, path, admitted)

    def open_route(
        self, method: str, path: str, handle: Callable[[Request], Awaitable[object]]
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                result, status = await handle(request), 200
            except Exception as error:
                status, why = self.explain(error)
                result = {"error": why}
            if isinstance(result, Response):
                return result
            headers = {"Cache-Control": "no-store"}
            return Response(self.encode(result), status, headers, "application/json")

        return Route(f"/api/{path}", endpoint, methods=[method])

    def encode(self, value: object) -> str:
        def plainly(other: object) -> object:
            return attrs.asdict(other, recurse=False) if attrs.has(type(other)) else str(other)  # type: ignore[arg-type]

        return self._services.credentials.redact(json.dumps(value, default=plainly))

    def explain(self, error: Exception) -> tuple[int, str]:
        match error:
            case HelixError():
                kinds = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
                return next(kinds, 400), str(error)
            case ValidationError():
                first = error.errors()[0]
                return 400, ": ".join([*map(str, first["loc"][:1]), first["msg"]])
            case asyncpg.DataError() | ClientDisconnect():
                return 400, "the request is incomplete, or holds a value that nothing could have"
        detail = "".join(traceback.format_exception(error))
        self._services.journal.record("web.crashed", "web", detail, level=logging.ERROR)
        return 500, "Helix itself failed; see `helix events`"


async def read_form(request: Request, form: type[Form]) -> Form:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > LINE_LIMIT:
            raise TooLarge(f"a request may be {LINE_LIMIT:,} bytes long at most")
    return form.model_validate_json(body or b"{}")
