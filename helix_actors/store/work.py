"""Work orders: finding them, and reading their records."""

from collections.abc import Collection
from datetime import datetime

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.store import workspaces
from helix_actors.store.database import Connection
from helix_actors.store.turns import ENDED_BEFORE, IN_MAILBOX
from protocols.git import Worktree
from protocols.work import events
from protocols.work.events import Event, Phase
from protocols.work.state import Order, branch_of
from protocols.workspace import Berth, Workspace

ACTIVE = "orders.state in ('waiting', 'running')"
_LOST = "its turn ended after the backup that was restored, so the rest of its work is gone"
_UNFINISHED_BEFORE = """select from orders earlier
    where earlier.id = any(orders.after) and earlier.state not in ('ready', 'merged')"""
_PLACES = """from orders join nodes on nodes.id = orders.node_id
    join rooms origin on origin.id = origin_id left join posts on posts.id = post_id
    left join rooms on rooms.id = posts.room_id"""


class NoSuchOrder(HelixError):
    def __init__(self, number: int) -> None:
        super().__init__(f"there is no order {number}; `helix order list` shows them")


@frozen(kw_only=True)
class Place:
    id: int
    name: str
    """Its node's."""
    key: str
    archived: bool
    workspace: Workspace
    origin: str
    """The channel that it was started from."""
    channel: str | None
    room: str | None

    def is_known_in(self, rooms: Collection[str] | None) -> bool:
        """None stands for every room."""
        return rooms is None or self.channel in rooms or self.origin in rooms


@frozen
class Ending:
    """Of a seat's turn."""

    failure: str | None
    answer: str


async def place(db: Connection, number: int) -> Place:
    row = await db.fetchrow(
        f"""select orders.id, nodes.name, orders.key::text, archived, origin.chat_id as origin,
                   rooms.chat_id as channel, rooms.name as room, {workspaces.OF_NODE} as workspace
            {_PLACES} where orders.id = $1""",
        number,
    )
    if row is None:
        raise NoSuchOrder(number)
    return Place(**{**dict(row), "workspace": Workspace(**row["workspace"])})


async def record(db: Connection, number: int) -> list[tuple[datetime, Event]]:
    rows = await db.fetch(
        "select at, kind, fields from order_events where order_id = $1 order by number", number
    )
    if not rows:
        raise NoSuchOrder(number)
    return [(at, events.decode(kind, fields)) for at, kind, fields in rows]


async def load(db: Connection, number: int) -> Order:
    return Order.of(number, [event for _, event in await record(db, number)])


async def before(db: Connection, order: Order) -> list[Order]:
    """Those that it builds on."""
    return [await load(db, number) for number in order.opened.after]


async def of_channel(db: Connection, channel_id: str) -> int | None:
    number: int | None = await db.fetchval(
        "select orders.id from orders join rooms using (node_id) where chat_id = $1", channel_id
    )
    return number


async def listing(
    db: Connection, project: str | None, known_in: Collection[str] | None, limit: int
) -> list[dict[str, object]]:
    rows = await db.fetch(
        f"""select orders.id, nodes.name, project.name as project, state, after,
                   origin.chat_id as origin, rooms.chat_id as channel, rooms.name as room,
                   left(fields ->> 'request', 200) as request
            {_PLACES} join nodes project on project.id = nodes.workspace_id
            join order_events on order_id = orders.id and number = 1
            where ($1::text is null or project.name = $1)
              and ($2::text[] is null or array[origin.chat_id, rooms.chat_id] && $2)
            order by orders.id desc limit $3""",
        *(project, known_in and list(known_in), limit),
    )
    return [dict(row) for row in reversed(rows)]


async def needing_an_actor(db: Connection) -> list[int]:
    rows = await db.fetch(
        f"""select id from orders where {ACTIVE}
            and (state = 'running' or post_id is null or not exists ({_UNFINISHED_BEFORE}))
            order by id"""
    )
    return [number for (number,) in rows]


async def to_clear(db: Connection) -> list[int]:
    """Only a merged order is over for good. Nothing is deleted from what is archived."""
    rows = await db.fetch(
        """select orders.id from orders join nodes on nodes.id = node_id
           where state = 'merged' and not is_cleared and not archived order by orders.id"""
    )
    return [number for (number,) in rows]


async def worktrees(db: Connection, number: int) -> dict[int, Worktree]:
    """Those of its phases, by conversation."""
    workspace = (await place(db, number)).workspace
    rows = await db.fetch(
        "select id, folder::text, phase, seat from conversations where order_id = $1", number
    )
    return {
        conversation: Worktree(Berth(folder, workspace), branch_of(number, Phase(phase)), seat)
        for conversation, folder, phase, seat in rows
    }


async def ending_of(db: Connection, turn_id: int) -> Ending | None:
    row = await db.fetchrow(
        f"""select case when reason = $2 then $3
                        when state in ('stopped', 'failed') then coalesce(reason, state) end,
                   (select coalesce(string_agg(text, e'\\n' order by id), '') from outbox
                    where post_id = turns.post_id and turn_id = turns.id)
            from turns where id = $1 and not ({IN_MAILBOX})""",
        *(turn_id, ENDED_BEFORE, _LOST),
    )
    return Ending(*row) if row else None
