"""The Security Auditor on a small and a large change, or on each commit of a real repository.

python -m bench.security [REPOSITORY]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import trio

from helix_actors.home import Home
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Jail
from helix_actors.work.security import audit
from helix_actors.workspaces.store import Store
from protocols.workspace import Workspace
from tests.support.repositories import commit, git, repository

FUNCTION = 'def find_{0}(db, name):\n    return db.execute("SELECT {0} WHERE a = ?", [name])\n\n'


def auditor(directory, source):
    site = Site(Home(directory / "home", directory / "home"), Jail.probe())
    branch = git(source, "branch", "--show-current")
    workspace = Workspace(id=1, name="shop", key="key", repository=str(source), branch=branch)
    trio.run(Store(site, workspace).clone_once)
    return lambda base, tip: trio.run(audit, site, workspace, base, tip)


def measure(directory, existing, changed, steps):
    files = {f"d{n // 100}/f{n}.txt": f"line {n}\n" for n in range(existing)}
    source = repository(directory / "source", files)
    base = git(source, "rev-parse", "HEAD")
    for step in range(steps):
        numbers = range(step, changed, steps)
        texts = {n: "".join(FUNCTION.format(n * 100 + k) for k in range(33)) for n in numbers}
        commit(source, {f"src/m{n}.py": text for n, text in texts.items()})
    tip, run = commit(source, {"planted.py": "eval(input())\n"}), auditor(directory, source)
    times = []
    for _ in range(3):
        began = time.perf_counter()
        found = run(base, tip)
        times.append(time.perf_counter() - began)
        assert ([flaw.path for flaw in found.flaws], found.gaps) == (["planted.py"], [])
    what = f"{changed:,} files of 100 lines in {steps} steps, beside {existing:,}"
    print(f"{what:<60}{sorted(times)[1] * 1000:8.0f} ms")


def replay(directory, source):
    run, tally = auditor(directory, source), Counter()
    for tip in git(source, "rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
        found = run(f"{tip}^", tip)
        tally.update(commits=1, flagged=bool(found.flaws), with_gaps=bool(found.gaps))
        tally.update(flaw.rule for flaw in found.flaws)
        for flaw in found.flaws:
            print(f"{tip[:8]} {flaw.path}:{flaw.line} {flaw.text}")
    print(dict(tally))


if __name__ == "__main__":
    if sys.argv[1:]:
        with tempfile.TemporaryDirectory() as directory:
            replay(Path(directory), Path(sys.argv[1]).resolve())
    else:
        for sizes in ((20, 3, 1), (20_000, 3, 1), (20, 1000, 10)):
            with tempfile.TemporaryDirectory() as directory:
                measure(Path(directory), *sizes)
