"""Making a workspace ready for a conversation."""

from collections.abc import Sequence

from helix_actors.services import Services
from helix_actors.store import work, worktrees
from helix_actors.store.conversations import Conversation
from helix_actors.workspaces.survey import find_again
from helix_actors.workspaces.worktrees import make_ready
from protocols.git import Worktree, briefing
from protocols.work.events import Phase
from protocols.work.state import branch_of


async def furnish(services: Services, conversation: Conversation, veiled: Sequence[str]) -> str:
    """Make its working directory ready, before its engine opens. A `HelixError` tells the room.

    Return what its model should know of the place.
    """
    workspace = conversation.workspace
    if workspace and workspace.directory:
        await services.machine(workspace).run(find_again, workspace.directory)
    if not (workspace and workspace.repository):
        return ""
    start = None
    if conversation.order_id and conversation.phase:  # its order says which commit it holds
        branch = branch_of(conversation.order_id, Phase(conversation.phase))
        worktree = Worktree(conversation.berth, branch, conversation.seat)
        start = (await services.db.run(work.load, conversation.order_id)).tip
    else:
        worktree = await services.db.run(worktrees.claim, conversation)
    await services.machine(workspace).run(make_ready, worktree, start, veiled)
    return briefing(worktree)
