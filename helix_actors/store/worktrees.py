"""Which branch is each conversation's."""

from attrs import frozen

from helix_actors.store.conversations import Conversation
from helix_actors.store.database import Connection
from protocols.git import Worktree, branch_names
from protocols.workspace import Berth, Workspace


@frozen
class Listed:
    worktree: Worktree
    room: str
    channel_id: str
    in_council: bool


async def claim(db: Connection, conversation: Conversation) -> Worktree:
    """The branch is named once, and keeps its name."""
    assert conversation.workspace
    seat, place = conversation.seat, (conversation.workspace.id, conversation.folder)
    names = branch_names(seat, conversation.channel, conversation.council_id)
    own = "select branch from worktrees where workspace_id = $1 and folder = $2"
    while not (branch := await db.fetchval(own, *place)):
        await db.execute(
            """insert into worktrees
               values ($1, $2, $3, $4, (select room_id from conversations where id = $5))
               on conflict do nothing""",
            *(*place, next(names), seat, conversation.id),
        )
    return Worktree(conversation.berth, branch, seat)


async def of_workspace(db: Connection, workspace: Workspace) -> list[Listed]:
    rows = await db.fetch(
        """select w.folder::text, branch, w.seat, rooms.name, chat_id, council_id is not null
           from worktrees w left join conversations c using (folder)
           join rooms on rooms.id = coalesce(c.room_id, w.room_id)
           where workspace_id = $1 order by branch""",
        workspace.id,
    )
    return [
        Listed(Worktree(Berth(folder, workspace), branch, seat), *where)
        for folder, branch, seat, *where in rows
    ]
