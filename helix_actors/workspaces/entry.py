"""Making a workspace ready for a conversation."""

from helix_actors.services import Services
from helix_actors.store.conversations import Conversation


async def furnish(services: Services, conversation: Conversation) -> None:
    """Make its working directory ready, before its engine opens. A `HelixError` tells the room."""
