"""What a turn may see beyond its own room. Every tool that reads goes through here."""

from helix_actors.store import nodes
from helix_actors.tools.tool import Context


async def visible_channels(context: Context) -> list[str]:
    """The chat is asked each time: a channel may have turned private since the last."""
    conversation = context.turn.conversation
    own = conversation.channel.id
    others = await context.services.chats.of(own).open_channels(conversation.seat, own)
    return [own, *await context.services.db.run(nodes.beside, own, others)]
