"""What every group of actions starts from."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from helix_actors.chat.builtin.membership import channel_name
from helix_actors.config import nearest
from helix_actors.control.status import status
from helix_actors.errors import HelixError
from helix_actors.services import Services
from protocols.text import storable
from supervisors import Ref

Id = Annotated[int, Field(ge=0, lt=2**63)]
Limit = Annotated[int, Field(gt=0, le=10_000)]
Word = Annotated[str, Field(min_length=1), AfterValidator(lambda word: storable(word).strip())]
PostId = Annotated[Word, AfterValidator(lambda link: link.rstrip("/").rpartition("/")[2])]
"""An id, or a link that ends in one."""

acting = ContextVar("acting", default="an operator")
"""Who the action is for, where that is known."""


class Desk:
    """Each public coroutine is an action, called by its name after the prefix."""

    prefix: ClassVar[str] = ""

    def __init__(self, services: Services, root: Ref) -> None:
        self._services, self._db, self._root = services, services.db, root
        self._record = services.journal.record

    async def _status(self) -> dict[str, Any]:
        return await status(self._services, self._root)


def known_seat(services: Services, name: str) -> str:
    if name not in (known := services.config.seats):
        raise HelixError(f"there is no seat `{name}`; {nearest(name, known)}")
    return name


def find_room(typed: str, rooms: Sequence[dict[str, Any]], where: str) -> dict[str, Any]:
    name = channel_name(typed)
    match [room for room in rooms if typed == room["id"] or name == room["name"]]:
        case [room]:
            return room
        case []:
            names = {room["name"] for room in rooms}
            hint = f"{nearest(name, names)} " if names else ""
            raise HelixError(
                f"there is no room `{typed}` {where}; {hint}(a room is a channel with a seat in it)"
            )
    raise HelixError(f"several rooms are called `{typed}`; give an id from `helix room list`")
