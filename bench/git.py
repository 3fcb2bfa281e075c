"""A worktree's errands, on a small repository and on one of 20,000 files."""

import tempfile
import time
from pathlib import Path

import trio

from helix_actors.home import Home
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Jail
from helix_actors.workspaces import merging, worktrees
from protocols.git import Worktree
from protocols.workspace import Berth, Workspace
from tests.support.repositories import repository


def timed(what, errand, *arguments):
    began = time.perf_counter()
    result = trio.run(errand, *arguments)
    print(f"  {what:<36}{(time.perf_counter() - began) * 1000:8.0f} ms")
    return result


def measure(directory, count):
    print(f"{count:,} files")
    files = {f"d{n // 100}/f{n}.txt": f"line {n}\n" * 50 for n in range(count)}
    source = repository(directory / "source", files)
    site = Site(Home(directory / "home", directory / "home"), Jail.probe())
    workspace = Workspace(id=1, name="big", key="key", repository=str(source), branch="trunk")
    ada, bo = (Worktree(Berth(name, workspace), f"helix/{name}", name) for name in ("ada", "bo"))
    timed("clone, and the first worktree", worktrees.make_ready, site, ada, None, ())
    timed("another worktree", worktrees.make_ready, site, bo, None, ())
    timed("open it again", worktrees.make_ready, site, bo, None, ())
    for number, worktree in enumerate((ada, bo)):
        (site.folder(worktree.berth).workdir / f"d0/f{number}.txt").write_text("changed\n")
        assert timed("first diff", worktrees.changes, site, worktree, True).files == 1
    timed("diff again", worktrees.changes, site, bo, True)
    assert timed("merge, fast-forward", merging.merge, site, ada, None).changed
    assert timed("merge, three-way", merging.merge, site, bo, None).changed
    timed("open, and catch up with main", worktrees.make_ready, site, ada, None, ())


if __name__ == "__main__":
    for count in (20, 20_000):
        with tempfile.TemporaryDirectory() as directory:
            measure(Path(directory), count)
