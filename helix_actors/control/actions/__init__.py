"""What an operator can ask of the daemon. Each is written once, however it is reached."""

from collections.abc import Awaitable, Callable, Collection
from inspect import getmembers, iscoroutinefunction
from typing import Any

from pydantic import ValidationError, validate_call

from helix_actors.control.actions.attachments import Attachments
from helix_actors.control.actions.branches import Branches
from helix_actors.control.actions.councils import Councils
from helix_actors.control.actions.daemon import Daemon
from helix_actors.control.actions.documents import Documents
from helix_actors.control.actions.group import ActionGroup
from helix_actors.control.actions.ledger import Ledger
from helix_actors.control.actions.nodes import Nodes
from helix_actors.control.actions.people import People
from helix_actors.control.actions.previews import Previews
from helix_actors.control.actions.profiles import Profiles
from helix_actors.control.actions.requests import Requests
from helix_actors.control.actions.rooms import Rooms
from helix_actors.control.actions.seats import Accounts, Seats
from helix_actors.control.actions.settings import Settings
from helix_actors.control.actions.talk import Talk
from helix_actors.control.actions.turns import Turns
from helix_actors.control.actions.undo import Undoing
from helix_actors.control.actions.usage import Spending
from helix_actors.control.actions.work import Orders
from helix_actors.errors import HelixError
from helix_actors.services import Services
from protocols.hints import nearest
from protocols.refusal import Refused
from supervisors import ActorGone, Ref

_GROUPS = (
    *(Daemon, Seats, Accounts, Turns, Requests, People),
    *(Rooms, Councils, Documents, Settings, Spending, Talk),
    *(Nodes, Attachments, Branches, Profiles, Orders),
    *(Ledger, Undoing, Previews),
)


class Actions:
    def __init__(
        self, services: Services, root: Ref, without: Collection[type[ActionGroup]] = ()
    ) -> None:
        self._root = root
        self._table: dict[str, Callable[..., Awaitable[object]]] = {
            group.prefix + name: method
            for group in _GROUPS
            if group not in without
            for name, method in getmembers(group(services, root), iscoroutinefunction)
            if not name.startswith("_")
        }
        self._checked: dict[str, Callable[..., Awaitable[object]]] = {}

    async def perform(self, action: str, arguments: dict[str, Any]) -> object:
        if action not in self._table:
            raise HelixError(f"there is no action `{action}`; {nearest(action, self._table)}")
        if action not in self._checked:
            self._checked[action] = validate_call(self._table[action])
        try:
            return await self._checked[action](**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise HelixError(f"{action}: `{first['loc'][0]}`: {first['msg']}") from None
        except Refused as refusal:
            raise HelixError(str(refusal)) from None
        except ActorGone as error:
            raise HelixError(f"{error}; see `helix status`, and try again") from None
