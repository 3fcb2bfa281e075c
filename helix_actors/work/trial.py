"""A commit's build and tests, in a yard."""

from contextlib import suppress

from helix_actors.machines.site import Site
from helix_actors.work.analyzer import WrongProject, analyze
from helix_actors.work.yard import Installed, InstallFailed, open_yard
from helix_actors.workspaces.store import Store
from protocols.work import checks
from protocols.work.reports import Stack, Trial
from protocols.workspace import Workspace

COMMAND_SECONDS = 900


async def try_out(site: Site, workspace: Workspace, commit: str) -> Trial:
    try:
        stack = await analyze(site, workspace, commit)
    except WrongProject as error:
        return Trial(passed=False, summary=str(error))
    notes, runs = await _alterations(site, workspace, commit, stack), {}
    lines = {name: line for name, line in (("build", stack.build), ("test", stack.test)) if line}
    if not lines:
        return checks.judge(stack, {}, notes)
    async with open_yard(site, workspace, commit) as yard:
        try:
            if (how := await yard.install(stack)) is not Installed.NOTHING:
                notes.insert(0, f"Dependencies were {how}.")
        except InstallFailed as error:
            return checks.judge(stack, {"install": error.ran}, notes)
        for name, line in lines.items():
            runs[name] = await yard.run(line, COMMAND_SECONDS)
            if runs[name].problem:
                break
    return checks.judge(stack, runs, notes)


async def _alterations(site: Site, workspace: Workspace, commit: str, stack: Stack) -> list[str]:
    store = Store(site, workspace)
    fork = await store.git("merge-base", commit, await store.main())
    with suppress(WrongProject):  # which this commit puts right
        return checks.alterations(await analyze(site, workspace, fork), stack)
    return []
