"""What every group of actions starts from."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Annotated, Any, ClassVar

from attrs import frozen
from pydantic import AfterValidator, Field

from helix_actors.chat.builtin.membership import channel_name
from helix_actors.control.status import status
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import nodes, workspaces
from helix_actors.store.worktrees import of_workspace
from helix_actors.workspaces import worktrees
from protocols.chat import Author
from protocols.hints import nearest
from protocols.text import storable
from protocols.tree import Kind
from protocols.workspace import Workspace
from supervisors import Ref

Id = Annotated[int, Field(ge=0, lt=2**63)]
Limit = Annotated[int, Field(gt=0, le=10_000)]
Word = Annotated[str, Field(min_length=1), AfterValidator(lambda word: storable(word).strip())]
AS_MENTIONED = AfterValidator(lambda name: name.lstrip("@").lower())
SeatName = Annotated[Word, AS_MENTIONED]
PostId = Annotated[Word, AfterValidator(lambda link: link.rstrip("/").rpartition("/")[2])]
"""An id, or a link that ends in one."""

acting = ContextVar("acting", default="an operator")
"""Who the action is for, where that is known."""


@frozen
class Asker:
    channel_id: str
    seat: str
    """The one that was addressed."""
    is_operator: bool
    author: Author


in_chat = ContextVar[Asker | None]("in_chat", default=None)
"""Set when the action was asked for in a room. All who are there will read its result, or error."""


class ActionGroup:
    """Each public coroutine is an action, called by its name after the prefix."""

    prefix: ClassVar[str] = ""

    def __init__(self, services: Services, root: Ref) -> None:
        self._services, self._db, self._root = services, services.db, root
        self._record = services.journal.record

    async def _status(self) -> dict[str, Any]:
        return await status(self._services, self._root)

    async def _show_main(self, workspace: Workspace) -> None:
        """To its seats, once it has moved."""
        for each in await self._db.run(of_workspace, workspace):
            await self._services.machine(workspace).run(worktrees.show_main, each.worktree)


def known_seat(services: Services, name: str) -> str:
    if name not in (known := services.config.seats):
        raise HelixError(f"there is no seat `{name}`; {nearest(name, known)}")
    return name


def room_or_here(typed: str | None) -> str:
    if typed:
        return typed
    if asker := in_chat.get():
        return asker.channel_id
    raise HelixError("name the room; `helix room list` shows them")


async def node_or_here(services: Services, typed: str | None) -> str:
    """In a room, a name that is left out is that of the room's project, or else of its system."""
    if typed:
        return typed
    if not (asker := in_chat.get()):
        raise HelixError("name the project; `helix workspace list` shows them")
    if name := await services.db.run(nodes.home_of, asker.channel_id):
        return name
    raise HelixError("this room is in no project; name one, or attach the room to one")


async def project_named(services: Services, typed: str) -> Workspace:
    """Only an operator learns that the name is another kind of node's."""
    if not (asker := in_chat.get()) or asker.is_operator:
        kinds = {node.name: node.kind for node in await services.db.run(nodes.read)}
        match kinds.get(typed.lower()):
            case Kind.SYSTEM:
                raise HelixError(f"`{typed}` is a system; name one of its projects")
            case Kind.ORDER:
                raise HelixError(f"`{typed}` is a work order; name the project that it is in")
    return await services.db.run(workspaces.named, typed)


def is_called(typed: str, channel_id: str, name: str) -> bool:
    return typed == channel_id or channel_name(typed) == name


def find_room(typed: str, rooms: Sequence[dict[str, Any]], where: str) -> dict[str, Any]:
    match [room for room in rooms if is_called(typed, room["id"], room["name"])]:
        case [room]:
            return room
        case []:
            names = {room["name"] for room in rooms}
            hint = f"{nearest(channel_name(typed), names)} " if names and not in_chat.get() else ""
            raise HelixError(
                f"there is no room `{typed}` {where}; {hint}"
                "(a room is a channel with a seat in it, so invite one first)"
            )
    raise HelixError(f"several rooms are called `{typed}`; give an id from `helix room list`")
