"""The errand that reverses a work order's commits, with a new one."""

from collections.abc import Sequence

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces.store import Store
from protocols.git import Merged, conflict_in
from protocols.work.undoing import Reversal
from protocols.workspace import Workspace

_SCRATCH = "Stand in for a tree"


async def undo(site: Site, workspace: Workspace, reversal: Reversal) -> Merged:
    """It can be repeated. On an order's branch, the commit counts once the record has it."""
    store, after = Store(site, workspace), reversal.tip or reversal.steps[0]
    if reversal.onto:
        return await _commit(store, reversal, after, reversal.onto)
    async with store.locked():
        main, mark = await store.main(), _mark(after, is_whole=bool(reversal.tip))
        marks = await _marks_in(store, main)
        if mark in marks:
            return Merged(marks[mark], changed=True)
        for step in reversed(reversal.steps):
            if _mark(step, is_whole=False) in marks:  # or its undoing would be in the way
                after = (await _reverse(store, step, await _before(store, [step]), after)).commit
        if (undone := await _commit(store, reversal, after, main)).changed:
            (store.path / f"{mark}.lock").unlink(missing_ok=True)  # left by a crash
            await store.git("update-ref", mark, undone.commit)
            await store.merge(undone.commit, reversal.message)
        return undone


async def _commit(store: Store, reversal: Reversal, after: str, onto: str) -> Merged:
    before = await _before(store, reversal.steps)
    if (done := await _reverse(store, after, before, onto)).conflicts:
        return done
    if (tree := await store.tree_of(done.commit)) == await store.tree_of(onto):
        return Merged(onto, changed=False)
    return Merged(await store.commit(tree, [onto], reversal.message, "helix"), changed=True)


async def _before(store: Store, steps: Sequence[str]) -> str:
    """What the steps merged in from the main branch is not their own work, and stays."""
    listed = await store.git("show", "--no-patch", "--no-walk=unsorted", "--format=%P", *steps)
    parents = [line.split() for line in listed.splitlines()]
    before = parents[0][0]
    for merged_in in (other for each in parents for other in each[1:]):
        if (joined := await store.join(before, merged_in, _SCRATCH)).conflicts:
            raise HelixError(
                f"that work cannot be told from `{store.branch}`'s: it settled where the two "
                f"{conflict_in(joined.conflicts)}; start an order that takes it out"
            )
        before = joined.commit
    return before


async def _reverse(store: Store, after: str, before: str, onto: str) -> Merged:
    """Git 2.38 cannot be told a merge's base, so each side is made a child of it."""
    ours, theirs = [
        await store.commit(f"{side}^{{tree}}", [after], _SCRATCH, "helix")
        for side in (onto, before)
    ]
    joined = await store.join(ours, theirs, _SCRATCH)
    return Merged(onto, changed=False, conflicts=joined.conflicts) if joined.conflicts else joined


def _mark(commit: str, *, is_whole: bool) -> str:
    """The ref for its undoing. It is set first, and counts once the main branch has that."""
    return f"refs/undone/{commit}" + "-whole" * is_whole


async def _marks_in(store: Store, main: str) -> dict[str, str]:
    options = "--format=%(refname) %(objectname)", f"--merged={main}"
    listed = await store.git("for-each-ref", *options, "refs/undone")
    return dict(line.split() for line in listed.splitlines())
