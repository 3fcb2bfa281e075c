"""The errand that removes what a merged order no longer needs. It can be repeated."""

import os
import secrets
import stat
from collections.abc import Iterator
from pathlib import Path

from helix_actors.backup.walk import belongs_to_conversation
from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.terminal.profile import make_usable
from helix_actors.workspaces import worktrees
from helix_actors.workspaces.checkout import Checkout
from helix_actors.workspaces.observer import GITLINK
from helix_actors.workspaces.store import discard
from protocols.git import Worktree


async def clear(site: Site, worktree: Worktree) -> None:
    """No seat may be at work in it. Its files go to its branch, and its transcripts stay."""
    checkout, folder = Checkout(site, worktree), site.folder(worktree.berth).path
    if not folder.exists():
        return
    async with checkout.locked():
        if checkout.files.exists():
            await worktrees.mend(checkout)
            await checkout.collect()
            if await _holds_more_than_its_branch(checkout):
                return
            # In one step, or after a crash a half-deleted worktree would be collected.
            checkout.files.rename(folder / f"draft-{secrets.token_hex(4)}")
        await discard(*(spare := list(_spare(folder, folder.name))))
        if left := next(filter(os.path.lexists, spare), None):
            raise HelixError(f"{left} could not be removed; check its owner")


async def _holds_more_than_its_branch(checkout: Checkout) -> bool:
    """A stash, a branch of the seat's own, or a repository within it, is nowhere else."""
    git = checkout.jailed()
    if await git("rev-list", "-1", "--all", "--not", "HEAD", "--remotes"):
        return True
    listing = await git.raw("ls-files", "-z", "--stage", "--others", "--exclude-standard")
    return any(
        os.path.lexists(checkout.files / os.fsdecode(entry.rpartition(b"\t")[2]) / ".git")
        for entry in listing.split(b"\0")
        if entry.startswith(GITLINK) or entry.endswith(b"/")
    )


def _spare(directory: Path, *parts: str) -> Iterator[Path]:
    """What a backup would leave out. No link is followed."""
    make_usable(directory)
    for path in directory.iterdir():
        name, kind = (*parts, path.name), stat.S_IFMT(path.lstat().st_mode)
        if not belongs_to_conversation(name, kind):
            yield path
        elif kind == stat.S_IFDIR and name[1].startswith("profile-"):
            yield from _spare(path, *name)
