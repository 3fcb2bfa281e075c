"""The tree, as far as a person may see it."""

from collections.abc import Collection

from starlette.requests import Request
from starlette.routing import Route

from helix_actors.services import Services
from helix_actors.store import nodes
from helix_actors.web.gate import Gate, Visitor
from protocols.tree import Node, visible


def tree_route(services: Services, gate: Gate[Visitor]) -> Route:
    async def tree(visitor: Visitor, _: Request) -> object:
        return await tree_for(services, visitor, await visitor.channels())

    return gate.route("GET", "tree", tree)


async def tree_for(services: Services, visitor: Visitor, readable: Collection[str]) -> list[Node]:
    whole = await services.db.run(nodes.read)
    return visible(whole, readable, (node.id for node in whole if visitor.is_operator))
