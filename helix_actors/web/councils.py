"""Councils, for the people who can read their channels."""

from starlette.requests import Request
from starlette.routing import Route

from helix_actors.chat.builtin.model import NotFound
from helix_actors.council.reading import describe, no_such_council
from helix_actors.services import Services
from helix_actors.store import councils
from helix_actors.web.gate import Gate, Visitor

_LISTED = 100


def council_routes(services: Services, gate: Gate[Visitor]) -> list[Route]:
    async def listing(visitor: Visitor, request: Request) -> object:
        if not await visitor.can_read(channel_id := request.path_params["id"]):
            raise NotFound("you are in no such channel")
        return await services.db.run(councils.listing, channel_id, _LISTED)

    async def one(visitor: Visitor, request: Request) -> object:
        council = await describe(services, number := request.path_params["number"])
        if not await visitor.may_look_into(council["channel"]):
            raise no_such_council(number)
        return council

    return [
        gate.route("GET", "channels/{id}/councils", listing),
        gate.route("GET", "councils/{number:int}", one),
    ]
