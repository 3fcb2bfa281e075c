"""Errands on a work order's commits. Each can be repeated: its record says what comes before."""

from collections.abc import Sequence

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces import merging, worktrees
from helix_actors.workspaces.checkout import Checkout
from helix_actors.workspaces.store import Store
from protocols.git import Changes, Merged, Worktree, conflict_in
from protocols.workspace import Workspace

_AGREED = "agreed"
"""The ref for the commit at which the record and a worktree last stood together."""


@frozen
class Sealed:
    commit: str
    base: str
    summary: str


async def base_for(site: Site, workspace: Workspace, earlier: Sequence[str]) -> str:
    """The main branch, with the commits of the orders that this one builds on."""
    store = Store(site, workspace)
    await store.clone_once()
    base = await store.main()
    for commit in earlier:
        joined = await store.join(base, commit, "Merge an earlier work order")
        if joined.conflicts:
            raise HelixError(
                f"the orders that it builds on, and `{store.branch}`, "
                f"{conflict_in(joined.conflicts)}; merge those first, then resume this one"
            )
        base = joined.commit
    return base


async def bring(site: Site, worktree: Worktree, commit: str, keeps_work: bool) -> None:
    """Have a worktree hold this commit. With `keeps_work`, what was begun on top of it stays."""
    checkout = Checkout(site, worktree)
    is_new = not checkout.files.exists()
    if is_new or not await checkout.store.git.find(checkout.ref("started")):
        await worktrees.make_ready(site, worktree, commit, ())
    async with checkout.locked():
        # It is ahead if a step was sealed, and the order stopped before its record had that.
        agreed = await checkout.recall(_AGREED) if keeps_work else None
        if not (is_new or (agreed and await checkout.store.contains(agreed, commit))):
            await worktrees.mend(checkout)
            await checkout.collect()
            await checkout.move_to(commit)
        await checkout.note(commit, _AGREED)
    await worktrees.show_main(site, worktree)


async def seal(site: Site, worktree: Worktree, parent: str, base: str, message: str) -> Sealed:
    """Make one commit of all that the seat has done since `parent`, however it has committed."""
    checkout = Checkout(site, worktree)
    store = checkout.store
    async with checkout.locked():
        await worktrees.mend(checkout)
        tree = await store.tree_of(found := await checkout.collect())
        parents, commit = [parent], parent
        fork = await store.git("merge-base", found, await store.main())
        if not await store.contains(parent, fork):  # it has merged the main branch in
            parents.append(fork)
            base = fork if await store.contains(fork, base) else base
        if parents[1:] or tree != await store.tree_of(parent):
            commit = await store.commit(tree, parents, message, worktree.author)
        await checkout.adopt(commit)
        await checkout.note(commit, "heads", _AGREED)
    return Sealed(commit, base, (await store.changes(parent, commit, with_patch=False)).summary)


async def changes(site: Site, workspace: Workspace, base: str, commit: str) -> Changes:
    return await Store(site, workspace).changes(base, commit, with_patch=True)


async def merge(site: Site, workspace: Workspace, commit: str, message: str) -> Merged:
    store = Store(site, workspace)
    async with store.locked():
        return await store.merge(commit, message)


async def push(site: Site, workspace: Workspace, commit: str, branch: str) -> None:
    cure = "rename or delete that branch there"
    await merging.push(Store(site, workspace), commit, f"refs/heads/{branch}", cure)
