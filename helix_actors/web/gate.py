"""The way in. Every route of the API passes a gate, and so needs a login."""

import json
import logging
import traceback
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from typing import ClassVar, Generic, TypeVar

import asyncpg
import attrs
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route

from helix_actors.chat.builtin.model import Forbidden, NotFound, TooLarge
from helix_actors.errors import HelixError, Outage
from helix_actors.services import Services
from protocols.control import LINE_LIMIT
from supervisors import ActorGone

Form = TypeVar("Form", bound=BaseModel)


class NotLoggedIn(HelixError):
    pass


_STATUSES = {NotLoggedIn: 401, Forbidden: 403, NotFound: 404, TooLarge: 413, Outage: 503}


@attrs.frozen
class Visitor(ABC):
    name: str
    is_operator: bool

    @abstractmethod
    async def channels(self) -> Collection[str]:
        """The ids of those that they can read."""

    @abstractmethod
    async def can_read(self, channel_id: str) -> bool: ...

    async def may_look_into(self, channel_id: str | None) -> bool:
        """At its councils and its order. Its posts and files are for its readers alone."""
        return self.is_operator or (channel_id is not None and await self.can_read(channel_id))

    def require_operator(self) -> None:
        if not self.is_operator:
            raise Forbidden("only an operator may do that")


V = TypeVar("V", bound=Visitor, covariant=True)


class Gate(ABC, Generic[V]):
    recheck_seconds: ClassVar[float]
    """How long a WebSocket may go on without its login being looked at."""

    def __init__(self, services: Services) -> None:
        self._services = services

    @abstractmethod
    async def admit(self, connection: HTTPConnection, token: str) -> V:
        """`token` is the request's bearer token, or the one in a WebSocket's first message."""

    def route(
        self, method: str, path: str, handle: Callable[[V, Request], Awaitable[object]]
    ) -> Route:
        async def admitted(request: Request) -> object:
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            return await handle(await self.admit(request, token), request)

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
            if status != 200 and method != "GET":  # the server hangs up on a body that is unread
                headers["Connection"] = "close"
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
            case ActorGone():
                return 503, "Helix is starting; try again"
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
