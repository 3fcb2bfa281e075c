"""Has merged orders' worktrees removed. What a crash or a failure leaves, the next sweep takes."""

import logging
from contextlib import suppress

import trio

from helix_actors.actors.conversation import Retire
from helix_actors.actors.messages import SEATS
from helix_actors.errors import root_cause
from helix_actors.services import Services
from helix_actors.store import work, worklog
from helix_actors.work import clearing
from supervisors import ActorGone, Ref

_POLL_SECONDS = 0.1


async def sweep(services: Services, root: Ref) -> None:
    for number in await services.db.run(work.to_clear):
        try:
            for conversation, worktree in (await services.db.run(work.worktrees, number)).items():
                await _retire(root / SEATS / worktree.author, str(conversation))
                await services.machine(worktree.workspace).run(clearing.clear, worktree)
            await services.db.run(worklog.note_cleared, number)
        except Exception as error:  # which must not restart the orders that run
            why = services.fit_to_show(repr(root_cause(error)))
            services.journal.record(
                "order.uncleared", f"order {number}", why, level=logging.WARNING
            )


async def _retire(seat: Ref, conversation: str) -> None:
    """Its seat lists it until its program has been reaped."""
    with suppress(ActorGone):
        while any(child.name == conversation for child in (await seat.snapshot()).children):
            (seat / conversation).tell(Retire())
            await trio.sleep(_POLL_SECONDS)
