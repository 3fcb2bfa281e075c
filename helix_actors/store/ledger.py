"""The work orders' records, looked up from a project's commits."""

from collections.abc import Sequence

from attrs import frozen

from helix_actors.store import work
from helix_actors.store.database import Connection
from helix_actors.store.work import Place
from protocols.work.state import Order


@frozen
class Dossier:
    order: Order
    place: Place
    post: str | None
    """The one that opens its channel."""


async def dossiers(
    db: Connection, project: int, commits: Sequence[str], numbers: Sequence[int]
) -> list[Dossier]:
    """Of those of its orders that name one of the commits, or have one of the numbers."""
    rows = await db.fetch(
        """select orders.id, (select chat_id from posts where id = post_id) from (
                select order_id from order_events
                where kind in ('Committed', 'Undone') and fields ->> 'commit' = any($2)
                union select unnest($3::bigint[])
            ) wanted join orders on orders.id = order_id
            join nodes on nodes.id = orders.node_id and nodes.workspace_id = $1""",
        *(project, commits, numbers),
    )
    return [Dossier(await work.load(db, n), await work.place(db, n), post) for n, post in rows]
