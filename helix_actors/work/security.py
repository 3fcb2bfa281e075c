"""The Security Auditor. Each scanner is a process in a jail, and the daemon loads none of them."""

import os
import sys
import tempfile
from pathlib import Path

import msgspec
import trio

import helix_actors
import protocols
from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Command, Jail
from helix_actors.terminal.program import Program
from helix_actors.workspaces.git import MOST_OUTPUT
from helix_actors.workspaces.store import Store
from protocols.vendor import Launch
from protocols.work.reports import Audit
from protocols.work.security.findings import FAILED, SCANNERS, Scanned, conclusion
from protocols.workspace import Workspace

SECONDS = 600


async def audit(site: Site, workspace: Workspace, base: str, commit: str) -> Audit:
    if not site.jail.bubblewrap:
        raise HelixError(f"the scanners run only when confined, but {site.jail.problem}")
    store = Store(site, workspace)
    fork = await store.git("merge-base", base, commit)
    results: dict[str, Scanned | str] = {}

    async def run(scanner: str) -> None:
        with tempfile.TemporaryDirectory(prefix="helix-audit-") as home:
            command = _confined(site.jail, store, Path(home), scanner, fork, commit)
            results[scanner] = await _result_of(command)

    async with trio.open_nursery() as nursery:
        for scanner in SCANNERS:
            nursery.start_soon(run, scanner)
    found = conclusion(results)
    if all(isinstance(result, str) for result in results.values()):
        raise HelixError(f"no scanner could run ({'; '.join(found.gaps)})")
    return found


def _confined(jail: Jail, store: Store, home: Path, *words: str) -> Command:
    """With no network, and nothing to read but Python, Helix's code and the repositories."""
    own = [Path(package.__path__[0]) for package in (helix_actors, protocols)]
    installed = [
        path for path in map(Path, sys.path) if path.name.endswith("-packages") and path.is_dir()
    ]
    search = os.pathsep.join(map(str, [*(package.parent for package in own), *installed]))
    git = [str(word) for word in store.git.argv]
    launch = Launch(
        args=["-S", "-P", "-m", f"{__package__}.scanner", *words, *git],
        env={**store.git.env, "PYTHONPATH": search},
    )
    python = Program(Path(sys.executable).resolve(), None)
    libraries = Path(sys.base_prefix, sys.platlibdir).resolve()
    readable = [libraries, *installed, *own, Path(git[0]), store.path, store.shared_path]
    return jail.confine(python, launch, home, home, readable=readable, network=False)


async def _result_of(command: Command) -> Scanned | str:
    """Or why there is none."""
    with trio.move_on_after(SECONDS):
        done = await processes.capture(command.argv, command.env, b"", MOST_OUTPUT)
        if done.status == 0:
            return msgspec.json.decode(done.output, type=Scanned)
        last = done.last_words.decode(errors="replace").strip().rpartition("\n")[2]
        # Any other error's message might quote the file that was being read.
        is_safe = last.startswith(("bwrap:", "ModuleNotFoundError:", "ImportError:"))
        why = last[:200] if is_safe else f"status {done.status}"
        return f"{FAILED} ({why})"
    return f"the scanner did not finish in {SECONDS} seconds"
