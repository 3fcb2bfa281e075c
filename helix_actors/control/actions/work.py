"""Starting, steering and reading work orders, and releasing their commits."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any

from pydantic import StringConstraints

from helix_actors.actors.messages import ORDERS, Attend, ClearAway
from helix_actors.chat.builtin.model import TreeChanged
from helix_actors.control.actions.group import (
    ActionGroup,
    Id,
    Limit,
    SeatName,
    Word,
    acting,
    find_room,
    in_chat,
    node_or_here,
    project_named,
)
from helix_actors.errors import HelixError
from helix_actors.services import Services
from helix_actors.store import councils, nodes, work, worklog
from helix_actors.store.work import NoSuchOrder, Place
from helix_actors.work import commits, opening, reading, record
from helix_actors.workspaces import merging
from protocols.git import conflict_in
from protocols.work import events as e
from protocols.work import rules
from protocols.work.events import Event, Phase
from protocols.work.state import State
from protocols.workspace import Workspace

Described = dict[str, Any]
_Request = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=16_000)]


class Orders(ActionGroup):
    prefix = "order."

    async def start(
        self,
        request: _Request | None = None,
        project: Word | None = None,
        council: Id | None = None,
        room: Word | None = None,
        seats: dict[Phase, SeatName] | None = None,
    ) -> Sequence[Described]:
        """`room` is the project's channel whose seats it has, and whose people may read it."""
        if (request is None) == (council is None):
            raise HelixError("give either a request, or the `--council` whose plan to carry out")
        workspace, origin = await self._setting(project, council, room)
        opened = e.Opened(
            by=acting.get(),
            request=record.clean(self._services, request or ""),
            seats=await opening.cast(self._services, workspace, origin, seats or {}),
            rounds=self._services.config.limits.order_rounds,
        )
        drafts = [worklog.Draft(opened)]
        if council is not None:
            drafts = await opening.from_plan(self._services, council, opened)
        numbers = await self._db.run(worklog.open_all, workspace.name, origin, drafts)
        (self._root / ORDERS).tell(Attend(numbers[0]))
        self._services.chats.server.announce(TreeChanged())
        for number in numbers:
            self._record("order.started", f"order {number}", f"in {workspace.name}, by {opened.by}")
        return [await reading.describe(self._services, number) for number in numbers]

    async def list(self, project: Word | None = None, limit: Limit = 50) -> Sequence[Described]:
        name = project and (await project_named(self._services, project)).name
        return await self._db.run(work.listing, name, await visible_rooms(self._services), limit)

    async def show(self, order: Id | None = None) -> Described:
        return await reading.describe(self._services, (await self._find(order)).id)

    async def events(self, order: Id | None = None, after: Id = 0) -> Sequence[Described]:
        return await reading.progress(self._services, (await self._find(order)).id, after)

    async def diff(self, order: Id | None = None) -> Described:
        return await reading.difference(self._services, (await self._find(order)).id)

    async def stop(self, order: Id | None = None) -> Described:
        return await self._direct(order, e.Stopped(acting.get()))

    async def resume(self, order: Id | None = None) -> Described:
        return await self._direct(order, e.Resumed(acting.get()))

    async def revise(self, order: Id, request: _Request) -> Described:
        return await self._direct(order, e.SentBack(request, by=acting.get()))

    async def merge(
        self, order: Id | None = None, commit: Word | None = None, anyway: bool = False
    ) -> Described:
        place = await live_order(self._services, order)
        workspace, number = place.workspace, place.id
        async with record.acting_on(number):
            found = await self._db.run(work.load, number)
            rules.check_release(found, commit, anyway=anyway)
            rules.check_earlier(found, await self._db.run(work.before, found), pushing=False)
            machine, message = self._services.machine(workspace), f"Merge work order {number}"
            merged = await machine.run(commits.merge, workspace, found.tip, message)
            if merged.conflicts:
                raise HelixError(
                    f"order {number} and `{workspace.branch}` {conflict_in(merged.conflicts)}; run "
                    f'`helix order revise {number} "git merge {workspace.branch}, and resolve it"`'
                )
            described = await self._enter(place, e.Merged(acting.get(), found.tip, merged.commit))
        (self._root / ORDERS).tell(ClearAway())
        await self._show_main(workspace)
        return described

    async def push(
        self, order: Id | None = None, commit: Word | None = None, anyway: bool = False
    ) -> Described:
        """The main branch, once it is merged. Before that, its own, for a pull request."""
        place = await live_order(self._services, order)
        workspace, machine = place.workspace, self._services.machine(place.workspace)
        async with record.acting_on(place.id):
            found = await self._db.run(work.load, place.id)
            if found.state is State.MERGED:
                rules.check_commit(found, commit)
                branch, pushed = workspace.branch, await machine.run(merging.push_main, workspace)
            else:
                rules.check_release(found, commit, anyway=anyway)
                rules.check_earlier(found, await self._db.run(work.before, found), pushing=True)
                branch, pushed = found.branch, found.tip
                await machine.run(commits.push, workspace, pushed, branch)
            return await self._enter(place, e.Pushed(acting.get(), str(branch), pushed))

    async def _find(self, number: int | None) -> Place:
        return await order_or_here(self._services, number)

    async def _direct(self, number: int | None, event: Event) -> Described:
        place = await live_order(self._services, number)
        async with record.acting_on(place.id):
            return await self._enter(place, event)

    async def _enter(self, place: Place, event: Event) -> Described:
        await record.enter(self._services, self._root, place.id, event)
        return await reading.describe(self._services, place.id)

    async def _setting(
        self, project: str | None, council: int | None, room: str | None
    ) -> tuple[Workspace, str]:
        """The project, and the room in it from which the order is started."""
        if room and (council is not None or in_chat.get()):
            raise HelixError(
                "an order takes its seats and readers from the room where it is asked for, or "
                "where its council sat; leave out `--room`"
            )
        if council is not None:
            sat, rooms = (
                await self._db.run(councils.place, council),
                await visible_rooms(self._services),
            )
            if sat is None or (rooms is not None and sat.channel not in rooms):
                raise HelixError(f"there is no council {council}; `helix council list` shows them")
            project, room = project or await self._db.run(nodes.home_of, sat.channel), sat.channel
            if not project:
                raise HelixError(
                    f"council {council} sat outside any project; attach its room to one"
                )
        elif asker := in_chat.get():
            room = asker.channel_id
        workspace = await project_named(self._services, await node_or_here(self._services, project))
        if not workspace.repository:
            raise HelixError(f"an order needs a git repository, and `{workspace.name}` has none")
        tree = await self._db.run(nodes.read)
        node = tree.live(workspace.name)
        among = tree.subtree(node) if room else [node]
        rooms_of = [{"id": c.id, "name": c.name} for each in among for c in each.channels]
        if room:
            return workspace, find_room(room, rooms_of, f"in `{workspace.name}`")["id"]
        if len(rooms_of) != 1:
            cure = "name one with `--room`" if rooms_of else "attach one first"
            raise HelixError(
                f"an order takes its seats and readers from a project's channel; {cure}"
            )
        return workspace, rooms_of[0]["id"]


async def order_or_here(services: Services, number: int | None) -> Place:
    """In a room, one that the room may know of. In an order's channel, by default that one."""
    if number is None and (asker := in_chat.get()):
        number = await services.db.run(work.of_channel, asker.channel_id)
    if number is None:
        raise HelixError("give the order's number; `helix order list` shows them")
    place, rooms = await services.db.run(work.place, number), await visible_rooms(services)
    if not place.is_known_in(rooms):
        raise NoSuchOrder(number)
    return place


async def live_order(services: Services, number: int | None) -> Place:
    """Likewise, for an act: what is archived can only be read."""
    if (place := await order_or_here(services, number)).archived:
        raise HelixError(f"order {place.id} is archived; restore it in the tree first")
    return place


async def visible_rooms(services: Services) -> Collection[str] | None:
    """For an action that was asked for in a room, that one and the open ones of its project."""
    if (asker := in_chat.get()) is None:
        return None
    here = asker.channel_id
    others = await services.chats.of(here).open_channels(asker.seat, here)
    return {here, *await services.db.run(nodes.beside, here, others)}
