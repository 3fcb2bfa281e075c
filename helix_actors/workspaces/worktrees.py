"""Errands on one worktree."""

from collections.abc import Sequence
from contextlib import suppress

from helix_actors.machines.site import Site
from helix_actors.terminal.profile import make_enterable, remove
from helix_actors.workspaces import veils
from helix_actors.workspaces.checkout import Checkout
from helix_actors.workspaces.git import GitError
from protocols.git import Changes, Worktree

_PROMPTLY = 15
"""Seconds for what takes milliseconds, unless a seat has left git something to hang on."""


async def make_ready(
    site: Site, worktree: Worktree, start: str | None, veiled: Sequence[str]
) -> None:
    """No seat may be at work in it. With no `start`, it follows the main branch while it can."""
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        if not (checkout.files.exists() and await checkout.recall("started")):
            commit = await checkout.recall("heads") or start or await checkout.store.main()
            await checkout.lay_out(commit)
        elif site.jail.bubblewrap:
            await mend(checkout)
            if start is None:
                with suppress(GitError):  # the seat must get in, to put right whatever is wrong
                    await _follow_main(checkout)
        if site.jail.bubblewrap:
            places = checkout.files / ".git", checkout.files.with_name("veiled")
            with suppress(GitError):
                await veils.tell_git(checkout.jailed().within(_PROMPTLY), *places, veiled)


async def changes(site: Site, worktree: Worktree, with_patch: bool) -> Changes:
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        tip, store = await checkout.collect(), checkout.store
    return await store.changes(await store.main(), tip, with_patch=with_patch)


async def show_main(site: Site, worktree: Worktree) -> None:
    """Let the seat see where the main branch is now. Its files and its branch stay as they are."""
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        if checkout.files.exists() and site.jail.bubblewrap:
            with suppress(GitError):
                await checkout.show_main(checkout.jailed().within(_PROMPTLY))


async def mend(checkout: Checkout) -> None:
    own, main = checkout.files / ".git", await checkout.store.main()
    make_enterable(checkout.files)
    if own.is_dir() and not own.is_symlink():
        make_enterable(own)
        remove(own / "index.lock")
    try:
        await checkout.jailed().within(_PROMPTLY)("rev-parse", "HEAD^{tree}", f"{main}^{{tree}}")
    except GitError:
        await checkout.repair(await checkout.recall("committed") or main)


async def _follow_main(checkout: Checkout) -> None:
    store, main = checkout.store, await checkout.store.main()
    if main == await checkout.recall("started"):
        return
    await checkout.show_main(checkout.jailed())
    tip = await checkout.collect()
    is_merged = await store.contains(main, tip)
    # The files alone are the same if a crash came in the middle of this.
    if is_merged or await store.tree_of(tip) == await store.tree_of(main):
        await checkout.move_to(main)
