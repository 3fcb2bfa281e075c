"""Reading a worktree's files through a repository and index of Helix's own.

So the seat's settings, index and locks have no say in what is found, and are not disturbed.
"""

from pathlib import Path

from helix_actors.terminal.folder import Folder
from helix_actors.terminal.jail import Jail
from helix_actors.workspaces.git import Git
from helix_actors.workspaces.store import Store, append, drafting
from protocols.git import VEILED

SET_ASIDE = "".join(f"/{name}.aside-*\n" for name in VEILED)
"""Links that a jail has moved out of its way, as patterns to ignore."""
SNAPSHOT_REF = "refs/snapshot"
GITLINK = b"160000"


class Observer:
    def __init__(self, jail: Jail, folder: Folder, store: Store) -> None:
        self._jail, self._folder, self._store = jail, folder, store
        self.path = folder.path / "observer.git"

    def jailed(self, *writable: Path) -> Git:
        shown = self.path, self._folder.workdir, self._store.path / "objects"
        readable = [path for path in (*shown, *self._folder.borrowed) if path not in writable]
        return Git.confined(self._jail, self._folder.path / "observer-home", writable, readable)

    async def prepare(self) -> None:
        if not self.path.exists():
            async with drafting(self.path) as draft:
                await self._store.borrower(draft, self._store.path, "--bare")
                append(draft / "info/exclude", SET_ASIDE)
        for left_by_a_crash in ("index.lock", f"{SNAPSHOT_REF}.lock"):
            (self.path / left_by_a_crash).unlink(missing_ok=True)

    async def snapshot(self, start: str, head: str) -> str:
        """The tree of the files as they are. If it is new, `SNAPSHOT_REF` leads to it."""
        git = self.jailed(self.path).at(self.path, self._folder.workdir)
        await git("read-tree", "--reset", head)
        if stray := await self._stray_gitlinks(start, head):
            await git("update-index", "--force-remove", "-z", "--stdin", given=b"\0".join(stray))
        await self._open_nested(git)
        # Or files that only look changed are all stored again: a borrowed object is read-only.
        await git("update-index", "-q", "--refresh")
        await git("add", "--all")
        tree = await git("write-tree")
        if tree != await self._store.tree_of(head):
            commit = await git("commit-tree", "-p", head, "-m", "Snapshot", tree)
            await git("update-ref", SNAPSHOT_REF, commit)
        return tree

    async def check_out(self, commit: str) -> None:
        """Replace the files of the last snapshot."""
        git = self.jailed(self.path, self._folder.workdir).at(self.path, self._folder.workdir)
        await git("read-tree", "--reset", "-u", commit)

    async def _stray_gitlinks(self, start: str, head: str) -> list[bytes]:
        """Nested repositories that were committed, and are not submodules."""
        fields = (await self._store.git.raw("diff-tree", "-r", "-z", start, head)).split(b"\0")
        changed = dict(zip(fields[1::2], fields[::2], strict=False))
        if b".gitmodules" in changed:
            return []
        return [path for path, modes in changed.items() if modes.startswith(b":000000 " + GITLINK)]

    async def _open_nested(self, git: Git) -> None:
        """Git passes over a nested repository's files, unless the index has an entry among them."""
        opened: set[bytes] = set()
        while True:
            untracked = await git.raw("ls-files", "--others", "--exclude-standard", "-z")
            nested = {path for path in untracked.split(b"\0") if path.endswith(b"/")} - opened
            if not nested:
                return
            opened |= nested
            empty = (await git("hash-object", "-w", "--stdin")).encode()
            entries = b"".join(b"100644 %s\t%s.helix-nested\0" % (empty, path) for path in nested)
            await git("update-index", "-z", "--index-info", given=entries)
