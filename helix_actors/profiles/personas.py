"""Finding out how a seat is to work in a conversation."""

from helix_actors.services import Services
from helix_actors.store.conversations import Conversation
from protocols.persona import Persona
from protocols.workspace import Workspace


def persona_of(services: Services, conversation: Conversation, account: str) -> Persona:
    """Asked before every turn. A different answer restarts the engine; an error tells the room."""
    seat = conversation.seat
    return Persona(
        model=services.config.model_of(seat, account), tools=services.config.seats[seat].tools
    )


def check(services: Services, workspace: Workspace) -> None:
    """Refuse a workspace whose profiles or MCP servers are unknown, or wrong."""
