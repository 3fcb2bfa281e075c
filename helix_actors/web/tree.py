"""The tree, as far as a person may see it."""

from starlette.requests import Request
from starlette.routing import Route

from helix_actors.chat.builtin import channels
from helix_actors.services import Services
from helix_actors.store import nodes
from helix_actors.web.gate import Gate, Login
from protocols.tree import visible


def tree_route(services: Services, gate: Gate) -> Route:
    async def tree(login: Login, _: Request) -> object:
        readable = [each.id for each, _ in await services.db.run(channels.seen_by, login.user)]
        whole = await services.db.run(nodes.read)
        return visible(whole, readable, (node.id for node in whole if login.is_operator))

    return gate.route("GET", "tree", tree)
