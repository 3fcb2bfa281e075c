"""Asking the budgets whether a turn may start."""

from datetime import UTC, datetime

from helix_actors.services import Services
from helix_actors.store import budgets
from helix_actors.store.conversations import Turn
from protocols.budgets import Facet
from protocols.turn import State


async def reserve(services: Services, turn: Turn, account: str) -> str | None:
    """Return why it may not. One that has begun may always go on."""
    if turn.state is not State.QUEUED:
        return None
    charge = {
        Facet.SEAT: turn.conversation.seat,
        Facet.ACCOUNT: account,
        Facet.ROOM: turn.conversation.channel.name,
        Facet.PERSON: turn.message.author.name,
    }
    shares = [share for each in services.config.all_budgets() if (share := each.share_for(charge))]
    if not shares:
        return None
    today = datetime.now(UTC).date()
    return await services.db.run(budgets.reserve, turn.id, account, shares, today)
