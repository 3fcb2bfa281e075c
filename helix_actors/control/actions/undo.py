"""Taking back what a work order did."""

from helix_actors.control.actions.group import ActionGroup, Id, acting
from helix_actors.control.actions.work import Described, live_order
from helix_actors.errors import HelixError
from helix_actors.store import work
from helix_actors.work import record, undoing
from protocols.git import conflict_in
from protocols.work import events as e
from protocols.work.state import Order
from protocols.work.undoing import already, reversal
from protocols.workspace import Workspace


class Undoing(ActionGroup):
    prefix = "order."

    async def undo(self, order: Id | None = None, step: Id | None = None) -> Described:
        place = await live_order(self._services, order)
        number, workspace = place.id, place.workspace
        async with record.acting_on(number):
            events = [event for _, event in await self._db.run(work.record, number)]
            found = Order.of(number, events)
            earlier = already(events, step)
            undone = earlier or await self._undo(workspace, found, step)
        on_main = undone.on_main if undone else found.merged is not None
        return {
            "order": number,
            "step": step,
            "changed": undone is not earlier,
            "by": undone and undone.by,
            "commit": undone and undone.commit,
            "on_main": on_main,
            "branch": workspace.branch if on_main else found.branch,
        }

    async def _undo(self, workspace: Workspace, order: Order, step: int | None) -> e.Undone | None:
        wanted = reversal(order, step)
        done = await self._services.machine(workspace).run(undoing.undo, workspace, wanted)
        if done.conflicts:
            raise HelixError(
                f"undoing it and later work {conflict_in(done.conflicts)}; undo that work first "
                "(`helix why` says whose it is), or start an order that takes this out"
            )
        if not done.changed:
            return None
        undone = e.Undone(acting.get(), step, done.commit, on_main=wanted.onto is None)
        await record.enter(self._services, self._root, order.id, undone)
        if undone.on_main:
            await self._show_main(workspace)
        return undone
