"""Errands that move the main branch, or reach the source."""

import re

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces.checkout import Checkout
from helix_actors.workspaces.git import Git, failure
from helix_actors.workspaces.store import TRANSFER_SECONDS, Store, index_history
from protocols.git import Merged, Worktree, is_short_for, is_url
from protocols.workspace import Workspace

# A checked-out branch is updated with its files, and only if those are clean.
_INTO_A_CHECKOUT = "--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack"


async def merge(site: Site, worktree: Worktree, expected: str | None) -> Merged:
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        tip = await checkout.collect()
        if expected is not None and not is_short_for(expected, tip):
            raise HelixError(
                f"`{worktree.branch}` is at {tip[:12]}, not {expected}, so nothing was merged; "
                "look at its diff again"
            )
        async with checkout.store.locked():
            # The branch's name would tell every seat that of its room.
            merged = await checkout.store.merge(tip, f"Merge work by {worktree.author}")
        if not merged.conflicts:
            await checkout.note(tip, "published")
        return merged


async def fetch(site: Site, workspace: Workspace) -> Merged:
    """Merge the source's main branch into Helix's."""
    store = Store(site, workspace)
    await store.clone_once()
    git = Git.operators(TRANSFER_SECONDS).at(store.shared_path)
    async with store.locked():
        if not await git("ls-remote", "--", store.source, store.main_ref):
            return Merged(await store.main(), changed=False)
        options = "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules"
        await git("fetch", *options, "--", store.source, f"+{store.main_ref}:{store.source_ref}")
        await index_history(store.shared_path)
        fetched = await store.shared("rev-parse", store.source_ref)
        return await store.merge(fetched, f"Merge the source's {store.branch}")


async def push_main(site: Site, workspace: Workspace) -> str:
    store = Store(site, workspace)
    await store.clone_once()
    cure = f"run `helix workspace fetch {workspace.name}`, and push again"
    await push(store, main := await store.main(), store.main_ref, cure)
    async with store.locked():
        await store.shared("update-ref", store.source_ref, main)
    return main


async def push_branch(site: Site, worktree: Worktree) -> str:
    checkout = Checkout(site, worktree)
    async with checkout.locked():
        tip = await checkout.collect()
        await push(checkout.store, tip, checkout.ref("heads"), "rename or delete that branch there")
        await checkout.note(tip, "published")
        return tip


async def push(store: Store, commit: str, ref: str, cure_if_behind: str) -> None:
    options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
    if not is_url(store.source) or store.source.startswith("file://"):
        options.append(_INTO_A_CHECKOUT)
    git = Git.operators(TRANSFER_SECONDS).at(store.path)
    done = await git.attempt("push", *options, "--", store.source, f"{commit}:{ref}")
    report = done.output.decode(errors="replace")
    if "[rejected]" in report:
        raise HelixError(
            f"{store.source} has commits that Helix lacks, so nothing was pushed; {cure_if_behind}"
        )
    if done.status:
        refusal = re.search(r"\[remote rejected\] \((.*)\)", report)
        why = f"{refusal[1]}; put that right there, and push again. " if refusal else ""
        raise HelixError(f"nothing was pushed to {store.source}: {why}{failure('push', done)}")
