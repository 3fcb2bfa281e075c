"""Errands on one worktree."""

from contextlib import suppress

from helix_actors.machines.site import Site
from helix_actors.workspaces.checkout import Checkout
from helix_actors.workspaces.git import GitError
from protocols.git import Changes, Worktree


async def make_ready(site: Site, worktree: Worktree, start: str | None) -> None:
    """No seat may be at work in it. With no `start`, it follows the main branch while it can."""
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        if not (checkout.files.exists() and await checkout.recall("started")):
            commit = await checkout.recall("heads") or start or await checkout.store.main()
            await checkout.lay_out(commit)
        elif site.jail.bubblewrap:
            await _mend(checkout)
            if start is None:
                with suppress(GitError):  # the seat must get in, to put right whatever is wrong
                    await _follow_main(checkout)


async def changes(site: Site, worktree: Worktree, with_patch: bool) -> Changes:
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        tip, store = await checkout.collect(), checkout.store
    return await store.changes(await store.main(), tip, with_patch=with_patch)


async def commit_all(site: Site, worktree: Worktree, message: str) -> str:
    """Commit whatever is uncommitted, in the store and in the worktree, between turns."""
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        await _mend(checkout)
        tip = await checkout.collect(message)
        await checkout.adopt(tip)
        return tip


async def show_main(site: Site, worktree: Worktree) -> None:
    """Let the seat see where the main branch is now. Its files and its branch stay as they are."""
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        if checkout.files.exists() and site.jail.bubblewrap:
            with suppress(GitError):
                await checkout.show_main(checkout.jailed())


async def _mend(checkout: Checkout) -> None:
    own, main = checkout.files / ".git", await checkout.store.main()
    needed = "HEAD^{tree}", f"{main}^{{tree}}"
    if own.is_symlink() or not await checkout.jailed().holds("rev-parse", *needed):
        await checkout.repair(await checkout.recall("committed") or main)
    with suppress(OSError):
        (own / "index.lock").unlink()


async def _follow_main(checkout: Checkout) -> None:
    store, main = checkout.store, await checkout.store.main()
    if main == await checkout.recall("started"):
        return
    await checkout.show_main(checkout.jailed())
    tip = await checkout.collect()
    if await store.contains(main, tip) and await checkout.read_head():
        await checkout.move_to(main)
