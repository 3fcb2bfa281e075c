"""The Repository Analyzer on a repository of 20,000 files, and a yard of the same."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import trio

from helix_actors.home import Home
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Jail
from helix_actors.work.analyzer import analyze
from helix_actors.work.yard import open_yard
from helix_actors.workspaces.store import Store
from protocols.workspace import Workspace
from tests.support.projects import NODE, PYTHON
from tests.support.repositories import repository

FILES, RUNS, ALLOWED_MS = 20_000, 10, 1000


async def timed(work):
    began = time.perf_counter()
    return await work, (time.perf_counter() - began) * 1000


async def measure(directory):
    names = ("test_{}.py", "m{}.py", "m{}.js", "n{}.txt")
    files = {
        f"src/d{n // 100}/{names[n % 4].format(n)}": f"# unittest {n}\n" * 50 for n in range(FILES)
    }
    source = repository(directory / "source", files | PYTHON | NODE)
    site = Site(Home(directory / "home", directory / "home"), Jail.probe())
    workspace = Workspace(id=1, name="big", key="key", repository=str(source), branch="trunk")
    await (store := Store(site, workspace)).clone_once()
    commit = await store.main()
    runs = [await timed(analyze(site, workspace, commit)) for _ in range(RUNS)]
    stack, times = runs[0][0], [ms for _, ms in runs]
    print(f"{FILES:,} files: {', '.join(stack.names)}")
    print(f"  analyze: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
    for _ in range(2):
        began = time.perf_counter()
        async with open_yard(site, workspace, commit) as yard:
            opening = (time.perf_counter() - began) * 1000
            how, ms = await timed(yard.install(stack))
            print(f"  yard: opened in {opening:.0f} ms, dependencies {how} in {ms:.0f} ms")
    return max(times) < ALLOWED_MS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        passed = trio.run(measure, Path(directory))
    sys.exit(0 if passed else f"the Analyzer's budget is {ALLOWED_MS} ms")
