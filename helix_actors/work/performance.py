"""The Performance Auditor: what a change does to the built size, and to a benchmark."""

import os
from contextlib import AsyncExitStack

import trio
from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.work.analyzer import WrongProject, analyze
from helix_actors.work.trial import COMMAND_SECONDS
from helix_actors.work.yard import Yard, open_yard
from helix_actors.workspaces.store import Store
from protocols.work import checks, measures
from protocols.work.checks import Ran
from protocols.work.reports import Audit, Stack
from protocols.workspace import Workspace

_RUNS = 3
_BENCH_SECONDS = 300


@frozen
class _Side:
    name: str
    commit: str
    stack: Stack

    async def build(self, yard: Yard) -> int:
        """The size of what the build has written."""
        await yard.install(self.stack)
        if not self.stack.build:
            return 0
        before = await trio.to_thread.run_sync(_files_in, yard)
        await self.run(yard, self.stack.build, COMMAND_SECONDS)
        after = await trio.to_thread.run_sync(_files_in, yard)
        return sum(size for _, size, _ in after - before)

    async def run(self, yard: Yard, line: str, seconds: float) -> Ran:
        if (ran := await yard.run(line, seconds)).problem:
            raise HelixError(f"{self.name}, `{line}` {ran.problem}: {checks.last_words(ran)}")
        return ran


async def audit(site: Site, workspace: Workspace, base: str, commit: str) -> Audit:
    store, lines, gaps = Store(site, workspace), [], []
    tracked = [await _tracked_size(store, each) for each in (base, commit)]
    size = measures.sizes("Tracked files", *tracked)
    new = _Side("after the change", commit, await analyze(site, workspace, commit))
    try:
        old = _Side("before the change", base, await analyze(site, workspace, base))
    except WrongProject as error:
        return Audit(summary=size, gaps=[f"built size and benchmark: before the change, {error}"])
    wanted = []
    for what, role in ("built size", "build"), ("benchmark", "bench"):
        was, now = getattr(old.stack, role), getattr(new.stack, role)
        if was and now:
            wanted.append(what)
            if checks.meaning(old.stack, was) != checks.meaning(new.stack, now):
                lines.append(f"The {role} command was {checks.spelled(old.stack, was)} before.")
        elif was or now:
            gaps.append(f"{what}: there is no {role} command {(new if was else old).name}")
    async with AsyncExitStack() as stack:
        try:
            sides = [
                (side, await stack.enter_async_context(open_yard(site, workspace, side.commit)))
                for side in ((old, new) if wanted else ())
            ]
            built = [await side.build(yard) for side, yard in sides]
            if "built size" in wanted:
                wanted.remove("built size")
                if any(built):
                    size = measures.sizes("Built size", *built)
                else:
                    gaps.append("built size: the build writes no file in the checkout")
            if wanted:
                lines.insert(0, await _benchmark(sides))
        except HelixError as error:
            gaps += (f"{what}: {error}" for what in wanted)
    return Audit(summary="\n".join([size, *lines]), gaps=gaps)


async def _benchmark(sides: list[tuple[_Side, Yard]]) -> str:
    runs = [  # by turns, so that a busy spell weighs on both
        await side.run(yard, side.stack.bench or "", _BENCH_SECONDS) for side, yard in sides * _RUNS
    ]
    stack = sides[-1][0].stack
    return measures.timings(checks.spelled(stack, stack.bench), runs[::2], runs[1::2])


async def _tracked_size(store: Store, commit: str) -> int:
    sizes = await store.git("ls-tree", "-r", "--format=%(objectsize)", "--end-of-options", commit)
    return sum(int(size) for size in sizes.split() if size.isdigit())  # a submodule has none


def _files_in(yard: Yard) -> set[tuple[str, int, int]]:
    """Each with its size, and when it last changed. No link is followed."""
    found = set()
    for parent, folders, names in os.walk(yard.files):
        folders[:] = (name for name in folders if name != "node_modules")
        for path in (yard.files / parent / name for name in names):
            if measures.is_product(name := str(path.relative_to(yard.files))):
                status = path.lstat()
                found.add((name, status.st_size, status.st_ctime_ns))
    return found
