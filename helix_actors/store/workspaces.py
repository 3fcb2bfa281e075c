"""Each project's workspace."""

from typing import Any

from attrs import asdict

from helix_actors.errors import HelixError
from helix_actors.store.database import Connection
from protocols.tree import hint
from protocols.workspace import Workspace

_FIELDS = "to_jsonb(workspaces) || jsonb_build_object('name', project.name)"
_ALL = f"select {_FIELDS} from workspaces join nodes project using (id)"
OF_NODE = f"({_ALL} where id = nodes.workspace_id)"
"""Like `OF_ROOM`, for a query on `nodes`."""
OF_ROOM = f"({_ALL} where id = (select workspace_id from nodes where id = rooms.node_id))"
"""A column, for a query on `rooms`, that `from_column` reads."""


def from_column(fields: dict[str, Any] | None) -> Workspace | None:
    return Workspace(**fields) if fields else None


async def every(db: Connection) -> list[Workspace]:
    return [Workspace(**fields) for (fields,) in await db.fetch(f"{_ALL} order by name")]


async def live(db: Connection) -> list[Workspace]:
    archived = {node_id for (node_id,) in await db.fetch("select id from nodes where archived")}
    return [each for each in await every(db) if each.id not in archived]


async def named(db: Connection, name: str) -> Workspace:
    if fields := await db.fetchval(f"{_ALL} where name = lower($1)", name):
        return Workspace(**fields)
    known = [each.name for each in await every(db)]
    raise HelixError(f"there is no project `{name}`; {hint(name, known)}")


async def of_channel(db: Connection, channel_id: str) -> Workspace | None:
    return from_column(
        await db.fetchval(f"select {OF_ROOM} from rooms where chat_id = $1", channel_id)
    )


async def save(db: Connection, workspace: Workspace) -> None:
    """Where it is, and what it is made from, never change."""
    await db.execute(
        """insert into workspaces select * from jsonb_populate_record(null::workspaces, $1)
           on conflict (id) do update set default_seat = excluded.default_seat,
               mcp_servers = excluded.mcp_servers, profiles = excluded.profiles""",
        asdict(workspace),
    )
