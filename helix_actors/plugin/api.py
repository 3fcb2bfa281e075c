"""All that the plugin may ask."""

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.routing import Router
from starlette.types import ASGIApp

from helix_actors.control.actions import Actions
from helix_actors.control.actions.people import People
from helix_actors.control.actions.talk import Talk
from helix_actors.control.status import seat_states
from helix_actors.plugin.files import Files
from helix_actors.plugin.gate import MARK, Member, PluginGate
from helix_actors.services import Services
from helix_actors.store import reports, seating
from helix_actors.web.actions import action_route
from helix_actors.web.councils import council_routes
from helix_actors.web.orders import order_routes
from helix_actors.web.sockets import terminal_route
from helix_actors.web.tree import tree_for
from supervisors import Ref

_OF_THE_BUILT_IN_CHAT = (People, Talk)
"""With these, an operator of one chat could pass for anybody in the other."""


def plugin_app(services: Services, root: Ref) -> ASGIApp:
    gate = PluginGate(services)

    async def overview(member: Member, _: Request) -> object:
        channels = await member.channels()
        states = await seat_states(services, root)
        return {
            "me": {"name": member.name, "operator": member.is_operator},
            "tree": await tree_for(services, member, channels),
            "seats": [{"name": name, "state": state} for name, state in states.items()],
            "seated": await services.db.run(seating.counts, channels),
            "activity": await services.db.run(reports.activity, channels),
        }

    class OnlyFromMattermost(CORSMiddleware):
        def is_allowed_origin(self, origin: str) -> bool:
            return gate.is_mattermosts(origin)

    routes = [
        gate.route("GET", "overview", overview),
        *council_routes(services, gate),
        *order_routes(services, gate),
        *Files(services, root).routes(gate),
        action_route(Actions(services, root, without=_OF_THE_BUILT_IN_CHAT), gate),
        terminal_route(services, root, gate),
    ]
    return OnlyFromMattermost(
        Router(routes), allow_methods=["GET", "POST"], allow_headers=[MARK], allow_credentials=True
    )
