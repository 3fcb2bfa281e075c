"""What became of an attempt whose program has ended, and what it cost, from its transcript."""

import logging

from helix_actors.actors.launcher import folder_of
from helix_actors.services import Services
from helix_actors.store import usage
from helix_actors.store.attempts import Attempt
from helix_actors.store.conversations import Conversation
from helix_actors.terminal.transcript import Transcript
from protocols.transcript import Progress, Usage
from protocols.vendors import PROVIDERS


async def read_back(services: Services, conversation: Conversation, attempt: Attempt) -> Progress:
    assert conversation.provider
    profile = folder_of(services, conversation).profile(conversation.generation)
    provider_id = conversation.provider_id
    with Transcript(PROVIDERS[conversation.provider], profile, provider_id) as transcript:
        transcript.seek(attempt.transcript_offset if provider_id else 0)
        return Progress(attempt.prompt, provider_id).after(await transcript.read()).at_rest()


async def count_leftovers(services: Services, conversation_id: int | None = None) -> None:
    """Count the attempts that a stop or a crash cut short.

    A conversation does so for its own before it starts a program, which may write over them.
    """
    for left in await services.db.run(usage.uncounted, conversation_id):
        seat = left.conversation.seat
        try:
            spent = (await read_back(services, left.conversation, left.attempt)).usage
        except Exception as error:  # or one bad transcript would hold up a mailbox for good
            spent = Usage()
            services.journal.record(
                "usage.unread", seat, repr(error), left.turn_id, logging.WARNING
            )
        if await services.db.run(usage.count, left.id, spent):
            services.journal.metrics.count_tokens(seat, left.attempt.account, spent)
