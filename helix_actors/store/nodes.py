"""The tree. Each change is judged and committed under one lock, so no two can make a cycle."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager

from attrs import frozen

from helix_actors.store import memory, turns, work, workspaces
from helix_actors.store.councils import SITTING
from helix_actors.store.database import Connection
from protocols.refusal import Refused
from protocols.tree import Attached, Kind, Node, Tree
from protocols.workspace import Workspace

_WORKSPACE_OF_ROOM = "(select workspace_id from nodes where id = rooms.node_id)"


@frozen
class Placed:
    """What became of a room that was attached or detached."""

    was_in: str | None
    rebuilt: frozenset[int]
    """Its conversations, if it is in another workspace now."""


async def read(db: Connection) -> Tree:
    rows = await db.fetch(
        """select id, name, kind, parent_id, archived,
                  array(select array[chat_id, rooms.name] from rooms
                        where node_id = nodes.id order by rooms.name, rooms.id) as channels,
                  (select orders.id from orders where node_id = nodes.id) as number
           from nodes"""
    )
    return Tree(
        Node(
            id=row["id"],
            name=row["name"],
            kind=Kind(row["kind"]),
            parent=row["parent_id"],
            archived=row["archived"],
            channels=[Attached(*channel) for channel in row["channels"]],
            order=row["number"],
        )
        for row in rows
    )


async def home_of(db: Connection, channel_id: str) -> str | None:
    """The name of a room's project or, if it has none, of its system."""
    name: str | None = await db.fetchval(
        """select home.name from rooms join nodes on nodes.id = node_id
           join nodes home on home.id = coalesce(nodes.workspace_id, nodes.id)
           where chat_id = $1""",
        channel_id,
    )
    return name


async def beside(db: Connection, own: str, channel_ids: Collection[str]) -> list[str]:
    """Those of the rooms that are in the same project as one's own or, like it, in none."""
    rows = await db.fetch(
        f"""select chat_id from rooms where chat_id = any($2) and {_WORKSPACE_OF_ROOM}
            is not distinct from (select {_WORKSPACE_OF_ROOM} from rooms where chat_id = $1)""",
        *(own, channel_ids),
    )
    return [chat_id for (chat_id,) in rows]


async def next_id(db: Connection) -> int:
    return int(await db.fetchval("select nextval(pg_get_serial_sequence('nodes', 'id'))"))


async def create(
    db: Connection, node: Node, parent: str | None, workspace: Workspace | None
) -> None:
    async with _changing(db) as tree:
        await db.execute(
            """insert into nodes (id, name, kind, parent_id) overriding system value
               values ($1, $2, $3, $4)""",
            *(node.id, tree.free_name(node.name), node.kind, tree.with_place(node, parent).parent),
        )
        if workspace:
            await workspaces.save(db, workspace)


async def rename(db: Connection, name: str, to: str) -> None:
    async with _changing(db) as tree:
        if (node := tree.named(name)).name != to.lower():
            await db.execute(
                "update nodes set name = $2 where id = $1", node.id, tree.free_name(to)
            )


async def move(db: Connection, name: str, parent: str | None) -> None:
    async with _changing(db) as tree:
        node = tree.with_place(tree.live(name), parent)
        await db.execute("update nodes set parent_id = $2 where id = $1", node.id, node.parent)


async def archive(db: Connection, name: str) -> list[Node]:
    """Return the subtree."""
    async with _changing(db) as tree:
        taken = list(tree.subtree(tree.named(name)))
        ids = [node.id for node in taken]
        if council := await db.fetchval(
            f"""select councils.id from councils join rooms on rooms.id = room_id
                where node_id = any($1) and {SITTING}""",
            ids,
        ):
            raise Refused(f"council {council} is sitting there; wait for its end, or cancel it")
        running = f"select min(id) from orders where node_id = any($1) and {work.ACTIVE}"
        if order := await db.fetchval(running, ids):
            raise Refused(f"order {order} is under way there; wait for its end, or stop it")
        await db.execute(
            "update nodes set archived_with = $1 where id = any($2) and not archived", ids[0], ids
        )
        await turns.stop_archived(db, [each.id for node in taken for each in node.channels])
        return taken


async def restore(db: Connection, name: str) -> list[Node]:
    """What was archived by itself beforehand stays so. Return the subtree."""
    async with _changing(db) as tree:
        node = tree.named(name)
        for above in tree.ancestors(node):
            tree.live(above.name)
        await db.execute("update nodes set archived_with = null where archived_with = $1", node.id)
        return list(tree.subtree(node))


async def amend(db: Connection, name: str, change: Callable[[Workspace], Workspace]) -> Node:
    async with _changing(db) as tree:
        node = tree.named(name)
        if node.kind is not Kind.PROJECT:
            raise Refused(f"`{node.name}` is no project, and only a project has settings")
        await workspaces.save(db, change(await workspaces.named(db, node.name)))
        return node


async def place(db: Connection, channel_id: str, name: str | None) -> Placed | None:
    """Attach a room, or detach it. Do nothing while that would take a turn's workspace away."""
    async with _changing(db) as tree:
        node = tree.live(name) if name else None
        project = tree.project_of(node) if node else None
        room = await db.fetchrow(
            """select rooms.id, nodes.name, workspace_id from rooms
               left join nodes on nodes.id = node_id where chat_id = $1""",
            channel_id,
        )
        assert room
        await _refuse_an_orders(db, [room["id"]])
        rebuilt: frozenset[int] = frozenset()
        if room["workspace_id"] != (project.id if project else None):
            # The lock holds back an attempt that is about to begin.
            await db.execute("select from conversations where room_id = $1 for update", room["id"])
            if await is_at_work(db, channel_id):
                return None
            rebuilt = await _rebuild(db, room["id"])
        await _set_node(db, room["id"], node.id if node else None)
        return Placed(room["name"], rebuilt)


async def is_at_work(db: Connection, channel_id: str) -> bool:
    """An attempt stays uncounted from its start until its transcript has been read to the end."""
    return bool(
        await db.fetchval(
            """select exists (select from attempts join turns on turns.id = turn_id
                              join conversations c on c.id = conversation_id
                              join rooms on rooms.id = room_id where chat_id = $1 and not counted)
                   or exists (select from turns join conversations c on c.id = conversation_id
                              join rooms on rooms.id = room_id
                              where chat_id = $1 and state in ('delivering', 'delivered'))""",
            channel_id,
        )
    )


async def bring_along(db: Connection, old_room: int, new_room: int) -> None:
    """For a room that moves, within that transaction. The end that had no node starts afresh."""
    async with _changing(db):
        await _refuse_an_orders(db, [old_room, new_room])
        rows = await db.fetch(
            """select rooms.id, node_id, nodes.name, workspace_id from rooms
               join nodes on nodes.id = node_id where rooms.id in ($1, $2)""",
            *(old_room, new_room),
        )
        match rows:
            case [one, other] if one["node_id"] != other["node_id"]:
                raise Refused(
                    f"one room is in `{one['name']}` and the other in `{other['name']}`; "
                    "attach both to the same, or detach the target"
                )
            case [one]:
                if one["workspace_id"]:
                    await _rebuild(db, new_room if one["id"] == old_room else old_room)
                await _set_node(db, new_room, one["node_id"])


async def _refuse_an_orders(db: Connection, room_ids: Collection[int]) -> None:
    owner = """select min(orders.id) from orders join posts on posts.id = post_id
               where room_id = any($1)"""
    if order := await db.fetchval(owner, room_ids):
        raise Refused(f"that is the channel of order {order}, and stays with it")


async def _rebuild(db: Connection, room_id: int) -> frozenset[int]:
    rows = await db.fetch("select id from conversations where room_id = $1", room_id)
    for (conversation_id,) in rows:
        await memory.rebuild(db, conversation_id)
    return frozenset(row["id"] for row in rows)


async def _set_node(db: Connection, room_id: int, node_id: int | None) -> None:
    await db.execute(
        """update rooms set node_id = $2, attached_ms = case when $2::bigint is not null then
               coalesce(attached_ms, (select max(created_ms) from posts
                                      where room_id = $1 and not is_cue), 1) end
           where id = $1""",
        *(room_id, node_id),
    )


@asynccontextmanager
async def _changing(db: Connection) -> AsyncIterator[Tree]:
    async with db.transaction():
        await db.execute("lock table nodes in share row exclusive mode")  # readers go on
        yield await read(db)
