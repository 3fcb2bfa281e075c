"""The control socket's actions, for operators."""

from typing import Any

from pydantic import RootModel
from starlette.requests import Request
from starlette.routing import Route

from helix_actors.control.actions import Actions
from helix_actors.control.actions.group import acting
from helix_actors.web.gate import Gate, Visitor, read_form


class _Arguments(RootModel[dict[str, Any]]):
    pass


def action_route(actions: Actions, gate: Gate[Visitor]) -> Route:
    async def act(visitor: Visitor, request: Request) -> object:
        visitor.require_operator()
        arguments = await read_form(request, _Arguments)
        acting.set(visitor.name)
        return await actions.perform(request.path_params["name"], arguments.root)

    return gate.route("POST", "actions/{name}", act)
