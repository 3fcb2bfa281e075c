"""Living with the directories that a jail shows empty and read-only, whatever is in them."""

from collections.abc import Sequence
from pathlib import Path

from helix_actors.terminal.profile import real_directory, remove
from helix_actors.workspaces.git import Git
from helix_actors.workspaces.store import Store
from protocols.git import VEILED


async def tell_git(git: Git, repository: Path, marker: Path, veiled: Sequence[str]) -> None:
    """As a sparse checkout, or the seat's git would miss them, and fail to merge a change there."""
    if not (veiled or marker.exists()):
        return
    marker.touch()
    remove(patterns := real_directory(repository / "info") / "sparse-checkout")
    patterns.write_text("/*\n" + "".join(f"!/{name}\n" for name in veiled))
    for setting in ("core.sparseCheckout", "sparse.expectFilesOutsideOfPatterns"):
        await git("config", setting, str(bool(veiled)))
    for flag, names in (("--no-skip-worktree", VEILED), ("--skip-worktree", veiled)):
        if names and (files := await git.raw("ls-files", "-z", "--", *names)):
            await git("update-index", flag, "-z", "--stdin", given=files)
    if not veiled:
        marker.unlink()


async def lift(store: Store, tree: str, start: str, parents: Sequence[str]) -> str:
    """Put them back in a tree: the seat has neither deleted them nor kept them up to date."""
    main = await store.main()
    forks = [await store.git("merge-base", main, *each) for each in ([start], parents)]
    found, first, old, new = [await _entries(store.git, each) for each in (tree, start, *forks)]
    for name in map(str.encode, VEILED):
        if found.get(name) in (None, first.get(name)):
            found[name] = (first if old.get(name) == new.get(name) else new).get(name, b"")
    listing = b"".join(b"%s\t%s\0" % (entry, name) for name, entry in found.items() if entry)
    return await store.git("mktree", "-z", given=listing)


async def _entries(git: Git, tree: str) -> dict[bytes, bytes]:
    lines = (await git.raw("ls-tree", "-z", tree)).split(b"\0")[:-1]
    return {name: entry for entry, name in (line.split(b"\t", 1) for line in lines)}
