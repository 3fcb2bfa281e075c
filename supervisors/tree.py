"""Running a supervision tree."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from supervisors.cell import Cell, Ref, Runtime
from supervisors.lifecycle import Exit, Node, Observer, Reason, State
from supervisors.pump import Pump
from supervisors.supervisor import Child


class Tree:
    def __init__(self, root: Cell) -> None:
        self._root = root

    def ref(self, path: str = "") -> Ref:
        return Ref(self._root.runtime, path)

    def snapshot(self) -> Node:
        return self._root.snapshot()

    async def started(self) -> bool:
        """Wait until the root is ready, or has ended, and say whether it is running."""
        await self._root.settled.wait()
        return self._root.state is State.RUNNING

    async def ended(self) -> Exit:
        await self._root.ended.wait()
        assert self._root.exit
        return self._root.exit


@asynccontextmanager
async def open_tree(root: Child, observer: Observer = lambda *_: None) -> AsyncIterator[Tree]:
    """Run a tree until the block ends. However it ends, the tree stops in order."""
    pump = Pump()
    shield = trio.CancelScope(shield=True)

    async def run(task_status: trio.TaskStatus[Cell]) -> None:
        with shield:
            async with trio.open_nursery() as actors:
                task_status.started(Cell(Runtime(pump, actors, observer), root.name, root.make))
                await pump.run()

    async with trio.open_nursery() as nursery:
        with trio.CancelScope(shield=True):
            cell: Cell = await nursery.start(run)
        try:
            yield Tree(cell)
        finally:
            cell.stop(Exit(Reason.SHUTDOWN))
            with trio.CancelScope(shield=True):
                await cell.ended.wait()
            shield.cancel()
