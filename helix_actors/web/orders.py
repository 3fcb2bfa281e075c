"""Work orders, for the people who can read their channels."""

from starlette.requests import Request
from starlette.routing import Route

from helix_actors.services import Services
from helix_actors.store import work
from helix_actors.web.gate import Gate, Visitor
from helix_actors.work import reading


def order_routes(services: Services, gate: Gate[Visitor]) -> list[Route]:
    async def readable(visitor: Visitor, request: Request) -> int:
        place = await services.db.run(work.place, request.path_params["number"])
        if not await visitor.may_look_into(place.channel):
            raise work.NoSuchOrder(place.id)
        return place.id

    async def one(visitor: Visitor, request: Request) -> object:
        return await reading.describe(services, await readable(visitor, request))

    async def diff(visitor: Visitor, request: Request) -> object:
        return await reading.difference(services, await readable(visitor, request))

    return [
        gate.route("GET", "orders/{number:int}", one),
        gate.route("GET", "orders/{number:int}/diff", diff),
    ]
