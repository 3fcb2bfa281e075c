"""Councils, for the people who can read their channels."""

from starlette.requests import Request
from starlette.routing import Route

from helix_actors.chat.builtin import channels
from helix_actors.council.reading import describe, no_such_council
from helix_actors.services import Services
from helix_actors.store import councils
from helix_actors.web.gate import Gate, Login

_LISTED = 100


def council_routes(services: Services, gate: Gate) -> list[Route]:
    async def listing(login: Login, request: Request) -> object:
        channel = await services.db.run(channels.readable, login.user, request.path_params["id"])
        return await services.db.run(councils.listing, channel.id, _LISTED)

    async def one(login: Login, request: Request) -> object:
        council = await describe(services, number := request.path_params["number"])
        if not await gate.may_look_into(login, council["channel"]):
            raise no_such_council(number)
        return council

    return [
        gate.route("GET", "channels/{id}/councils", listing),
        gate.route("GET", "councils/{number:int}", one),
    ]
