"""A council as it stands, for the command and the page."""

from typing import Any

from helix_actors.chat.builtin.model import NotFound
from helix_actors.services import Services
from helix_actors.store import councils
from protocols.council import views


async def describe(services: Services, council_id: int) -> dict[str, Any]:
    place = await services.db.run(councils.place, council_id)
    council, _ = await services.db.run(councils.load, council_id)
    if not (place and council.phase):
        raise no_such_council(council_id)
    where = {"id": place.id, "room": place.room, "channel": place.channel, "thread": place.root}
    owes_result = await services.db.run(councils.owes_result, council_id)
    tokens = await services.db.run(councils.tokens_spent, council_id, council)
    is_finished = not (council.is_sitting or owes_result)
    return where | views.panel(council) | {"tokens": tokens, "finished": is_finished}


def no_such_council(council_id: int) -> NotFound:
    return NotFound(f"there is no council {council_id}")
