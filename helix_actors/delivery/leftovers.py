"""What became of an attempt whose program has ended, and what it cost, from its transcript."""

import logging

from helix_actors.errors import Outage
from helix_actors.machines import folders
from helix_actors.services import Services
from helix_actors.store import usage
from helix_actors.store.attempts import Attempt
from helix_actors.store.conversations import Conversation
from helix_actors.terminal.transcript import open_transcript
from protocols.transcript import Progress, Usage
from protocols.vendors import LOCAL, PROVIDERS


async def read_back(services: Services, conversation: Conversation, attempt: Attempt) -> Progress:
    assert conversation.provider
    provider, provider_id = PROVIDERS[conversation.provider], conversation.provider_id
    machine = services.here if provider.name == LOCAL else services.machine(conversation.workspace)
    profile = await machine.run(folders.profile, conversation.berth, conversation.generation)
    offset = attempt.transcript_offset if provider_id else 0
    async with open_transcript(machine, provider, profile, provider_id, offset) as transcript:
        return Progress(attempt.prompt, provider_id).after(await transcript.read()).at_rest()


async def count_leftovers(services: Services, conversation_id: int | None = None) -> None:
    """Count the attempts that a stop or a crash cut short.

    A conversation does so for its own before it starts a program, which may write over them.
    """
    for left in await services.db.run(usage.uncounted, conversation_id):
        workspace = left.conversation.workspace
        if workspace and workspace.host and not services.lines.is_up(workspace):
            continue  # no other conversation may wait for that host
        await _count(services, left, may_wait=True)


async def count_stranded(services: Services, channel_id: str) -> None:
    """For a room that is leaving a host which may be gone: what cannot be read counts as nil."""
    for left in await services.db.run(usage.uncounted, None):
        workspace = left.conversation.workspace
        is_away = workspace and workspace.host and not services.lines.is_up(workspace)
        if is_away and left.conversation.channel.id == channel_id:
            await _count(services, left, may_wait=False)


async def _count(services: Services, left: usage.Uncounted, *, may_wait: bool) -> None:
    seat = left.conversation.seat
    try:
        spent = (await read_back(services, left.conversation, left.attempt)).usage
    except Exception as error:  # or one bad transcript would hold up a mailbox for good
        if may_wait and isinstance(error, Outage):
            return
        spent = Usage()
        services.journal.record("usage.unread", seat, repr(error), left.turn_id, logging.WARNING)
    if await services.db.run(usage.count, left.id, spent):
        services.journal.metrics.count_tokens(seat, left.attempt.account, spent)
