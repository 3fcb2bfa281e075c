"""Arranging the tree, and setting up projects."""

import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import Annotated, Any

import trio
from attrs import asdict, evolve
from pydantic import AfterValidator

from helix_actors.actors.messages import HERALD, OUTBOX, ROOMS, CatchUp, Flush, Stir
from helix_actors.chat.builtin.model import TreeChanged
from helix_actors.chat.interface import ChatUnavailable
from helix_actors.control.actions.group import (
    AS_MENTIONED,
    ActionGroup,
    Word,
    in_chat,
    known_seat,
    node_or_here,
)
from helix_actors.errors import HelixError
from helix_actors.profiles import personas
from helix_actors.services import Services
from helix_actors.store import nodes, reports, workspaces
from helix_actors.workspaces import closing, sources
from protocols import addresses
from protocols.routing import HELIX, Unaddressed
from protocols.text import storable
from protocols.tree import Kind, Node, Tree, visible
from protocols.workspace import Workspace

Described = dict[str, Any]
_Optional = Annotated[str, AfterValidator(lambda word: storable(word).strip())]
_Name = Annotated[_Optional, AfterValidator(str.lower)]
_Seat = Annotated[_Optional, AS_MENTIONED]

_SETTINGS = ("host", "repository", "branch", "directory", "default_seat", "mcp_servers", "profiles")
_settling = trio.Lock()
"""A source is judged against all the others, so they are taken one at a time."""


class Nodes(ActionGroup):
    prefix = "workspace."

    async def list(self, archived: bool = False) -> Sequence[Described]:
        """Parents come before their children. A room is shown no settings."""
        tree = await self._known()
        every = [] if in_chat.get() else await self._db.run(workspaces.every)
        by_id = {each.id: each for each in every}
        return [_describe(n, by_id.get(n.id)) for n in tree if archived or not n.archived]

    async def show(self, name: Word | None = None) -> Described:
        return await self._show(await self._known(), await node_or_here(self._services, name))

    async def create(
        self,
        name: Word,
        kind: Kind = Kind.PROJECT,
        parent: _Optional | None = None,
        source: _Optional | None = None,
        branch: _Optional | None = None,
        host: _Optional | None = None,
    ) -> Described:
        if kind is not Kind.PROJECT and (source or branch or host):
            raise HelixError("only a project has a source, a branch or a host")
        addresses.check_source(source or "")
        addresses.check_host(host or "")
        if kind is Kind.ORDER and in_chat.get():
            parent = await node_or_here(self._services, parent)
        async with _settling if source else nullcontext():
            tree, workspace = await self._db.run(nodes.read), None
            node = Node(name=tree.free_name(name), id=await self._db.run(nodes.next_id), kind=kind)
            tree.with_place(node, parent)  # before any wait for the source
            if kind is Kind.PROJECT:
                given = Workspace(id=node.id, name=node.name, key=str(uuid.uuid4()))
                given = evolve(given, host=host or None, branch=branch or None)
                others = await self._db.run(workspaces.every)
                workspace = await sources.settle(self._services, given, source or None, others)
            await self._db.run(nodes.create, node, parent, workspace)
        return await self._changed("created", node.name)

    async def rename(self, name: Word, to: Word) -> Described:
        await self._db.run(nodes.rename, name, to)
        return await self._changed("renamed", to, detail=f"from {name.lower()}")

    async def move(self, name: Word, parent: _Optional | None = None) -> Described:
        await self._db.run(nodes.move, name, parent)
        return await self._changed("moved", name, detail=f"to {parent or 'the top'}")

    async def archive(self, name: Word) -> Described:
        taken = await self._db.run(nodes.archive, name)
        (self._root / OUTBOX).tell(Flush())
        (self._root / HERALD).tell(Stir())
        described = await self._changed("archived", name, taken)
        await self._close(taken)
        return described

    async def restore(self, name: Word) -> Described:
        return await self._changed("restored", name, await self._db.run(nodes.restore, name))

    async def close(self, name: Word | None = None) -> object:
        """A system's projects, or the project of a work order."""
        tree = await self._db.run(nodes.read)
        node = tree.named(await node_or_here(self._services, name))
        closed = await self._close(tree.subtree(tree.project_of(node) or node))
        return {"name": node.name, "closed": closed}

    async def set(
        self,
        name: Word | None = None,
        default_seat: _Seat | None = None,
        mcp_servers: tuple[_Name, ...] | None = None,
        profiles: Mapping[_Seat, _Name] | None = None,
    ) -> Described:
        """What is left out stays, and so do the other seats' profiles. An empty string clears."""
        for seat in (default_seat, *(seat for seat, to in (profiles or {}).items() if to)):
            if seat:
                known_seat(self._services, seat)
        warnings = list[str]()

        def change(old: Workspace) -> Workspace:
            servers = old.mcp_servers if mcp_servers is None else mcp_servers
            new = evolve(
                old,
                default_seat=old.default_seat if default_seat is None else default_seat or None,
                mcp_servers=[server for server in dict.fromkeys(servers) if server],
                profiles={s: to for s, to in {**old.profiles, **(profiles or {})}.items() if to},
            )
            warnings[:] = _faults_kept(self._services, old, new)
            return new

        node = await self._db.run(nodes.amend, await node_or_here(self._services, name), change)
        if default_seat is None:
            return await self._changed("set", node.name) | {"warnings": warnings}
        subtree = [*(await self._db.run(nodes.read)).subtree(node)]
        described = await self._changed("set", node.name, subtree)
        channel_ids = [each.id for below in subtree for each in below.channels]
        warnings += await unheard(self._services, default_seat or HELIX, channel_ids)
        return described | {"warnings": warnings}

    async def _changed(
        self, how: str, name: str, rerouted: Iterable[Node] = (), detail: str = ""
    ) -> Described:
        for channel in (each for node in rerouted for each in node.channels):
            (self._root / ROOMS / channel.id).tell(CatchUp())
        self._services.chats.server.announce(TreeChanged())
        self._record(f"workspace.{how}", name.lower(), detail)
        return await self._show(await self._db.run(nodes.read), name)

    async def _close(self, some: Iterable[Node]) -> Sequence[str]:
        ids = {node.id for node in some}
        chosen = [each for each in await self._db.run(workspaces.every) if each.id in ids]
        for workspace in chosen:
            await closing.close(self._services, self._root, workspace)
        return [workspace.name for workspace in chosen]

    async def _known(self) -> Tree:
        """To a room, what all who are there may see. An operator adds what has no channel yet."""
        tree, asker = await self._db.run(nodes.read), in_chat.get()
        if asker is None:
            return tree
        bare = [node.id for node in tree if asker.is_operator and _is_bare(tree, node)]
        return Tree(visible(tree, await _readable(self._services) or (), bare, archived=True))

    async def _show(self, tree: Tree, name: str) -> Described:
        node, asker, workspace = tree.named(name), in_chat.get(), None
        if node.kind is Kind.PROJECT and (asker is None or asker.is_operator):
            workspace = await self._db.run(workspaces.named, node.name)
        if (readable := await _readable(self._services)) is not None:
            node = evolve(node, channels=[each for each in node.channels if each.id in readable])
        path = [each.name for each in tree.ancestors(node)]
        return _describe(node, workspace) | {"ancestors": path[::-1]}


async def unheard(services: Services, seat: str, channel_ids: Collection[str]) -> list[str]:
    """A warning for each of the rooms whose unaddressed messages will not reach this seat."""
    readable, warnings = await _readable(services), []
    for room in await services.db.run(reports.list_rooms):
        if room["id"] not in channel_ids:
            continue
        where = (
            f"`{room['name']}`" if readable is None or room["id"] in readable else "a private room"
        )
        if (rule := services.config.unaddressed(room["name"], mapped=True)) != Unaddressed.HELIX:
            warnings.append(f'For {where}, helix.toml says `unaddressed = "{rule}"`, which wins.')
        elif seat not in room["seats"]:
            warnings.append(
                f"`{seat}` is not in {where}, so unaddressed messages there get no answer. "
                "Invite it, or choose another with `helix workspace set --default-seat`."
            )
    return warnings


def _faults_kept(services: Services, old: Workspace, new: Workspace) -> list[str]:
    """Refuse a new fault. Old ones are only warned of, so that they can be mended one by one."""
    before, after = personas.faults(services, old), personas.faults(services, new)
    for choice, fault in after.items():
        if choice not in before:
            raise HelixError(fault)
    return [f"Still to put right: {fault}" for fault in dict.fromkeys(after.values())]


async def _readable(services: Services) -> frozenset[str] | None:
    """The channels that may be named in the room that asks, if one does."""
    if (asker := in_chat.get()) is None:
        return None
    own = asker.channel_id
    with suppress(ChatUnavailable):  # what has been done is still to be reported
        return frozenset([own, *await services.chats.of(own).open_channels(asker.seat, own)])
    return frozenset([own])


def _is_bare(tree: Tree, node: Node) -> bool:
    return not any(each.channels for each in tree.subtree(tree.project_of(node) or node))


def _describe(node: Node, workspace: Workspace | None) -> Described:
    settings = {name: getattr(workspace, name) for name in _SETTINGS} if workspace else None
    return asdict(node) | {"settings": settings}
