"""A worktree's private repository, and bringing what is in it to the store.

The store keeps four refs for it: `heads/` is all its work, committed or not; `started/` is what
Helix last checked out there; `committed/` is its HEAD when last read; and `published/` is what was
last merged or pushed. Their reflogs keep whatever a seat has since rewritten.
"""

import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from attrs import evolve

from helix_actors.machines.site import Site
from helix_actors.workspaces import veils
from helix_actors.workspaces.git import Git, GitError, email_of, locked
from helix_actors.workspaces.observer import SET_ASIDE, SNAPSHOT_REF, Observer
from helix_actors.workspaces.store import Store, append, drafting
from protocols.git import Worktree

_LARGEST_IMPORT = 2**31


class Checkout:
    def __init__(self, site: Site, worktree: Worktree) -> None:
        self._worktree, self._jail = worktree, site.jail
        self._folder = site.folder(worktree.berth)
        self.files = self._folder.workdir
        self.store = Store(site, worktree.workspace)
        self.observer = Observer(site.jail, self._folder, self.store)

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        await self.store.clone_once()
        async with locked(self._folder.path):
            for left_by_a_crash in self.store.path.glob(f"{self.ref('*')}.lock"):
                left_by_a_crash.unlink()
            await self.observer.prepare()
            yield

    def ref(self, kind: str) -> str:
        return f"refs/{kind}/{self._worktree.branch}"

    async def recall(self, kind: str) -> str | None:
        return await self.store.git.find(self.ref(kind))

    async def note(self, commit: str, *kinds: str) -> None:
        updates = "".join(f"update {self.ref(kind)} {commit}\n" for kind in kinds)
        await self.store.git("update-ref", "--stdin", given=updates.encode())

    def jailed(self) -> Git:
        """In the seat's own repository, whose settings may run anything."""
        return self._confined([self.files], []).at(self.files / ".git", self.files)

    def _confined(self, writable: list[Path], readable: list[Path]) -> Git:
        home = self._folder.path / "git-home"
        return Git.confined(self._jail, home, writable, [*readable, *self._folder.borrowed])

    async def lay_out(self, commit: str) -> None:
        async with drafting(self.files) as draft:
            git = await self._new_repository(draft, commit)
            await git("read-tree", "--reset", "-u", commit)
            shutil.copy2(draft / ".git/index", self.observer.path)
            await self.note(commit, "started", "committed", "heads")

    async def repair(self, commit: str) -> None:
        """Give the files a new repository. What is left of the old one is kept beside them."""
        salvage = self._folder.path / f"damaged-{secrets.token_hex(4)}"
        async with drafting(salvage) as draft:
            git = await self._new_repository(draft, commit)
            await git("read-tree", commit)
        with suppress(FileNotFoundError):
            (self.files / ".git").rename(salvage / "git")
        (salvage / ".git").rename(self.files / ".git")

    async def move_to(self, commit: str) -> None:
        """Replace the files, which have just been collected."""
        await self.observer.check_out(commit)
        await self.adopt(commit)
        await self.note(commit, "started", "heads")

    async def adopt(self, commit: str) -> None:
        """Make a commit of the store's the worktree's HEAD, and leave the files as they are."""
        git, wanted = self.jailed(), f"{commit}\n^{await self.store.main()}\n".encode()
        pack = await self.store.git.raw("pack-objects", "--revs", "--stdout", given=wanted)
        await git("unpack-objects", given=pack)
        await git("reset", "--quiet", "--mixed", commit)
        await self.note(commit, "committed")

    async def show_main(self, git: Git) -> None:
        """Not as a branch, which the seat might check out, and Helix then move under it."""
        store = self.store
        updates = f"update refs/remotes/{store.branch} {await store.main()}\n"
        if fetched := await store.shared.find(store.source_ref):
            updates += f"update {store.source_ref} {fetched}\n"
        await git("update-ref", "--no-deref", "--stdin", given=updates.encode())

    async def read_head(self) -> str | None:
        """Import its commits, if it still has a sound repository of this project."""
        with suppress(GitError):
            head = await self._import(self._confined([], [self.files]), self.files / ".git", "HEAD")
            if await self.store.git.holds("merge-base", head, await self.store.main()):
                await self.note(head, "committed")
                return head
        return None

    async def collect(self, message: str | None = None) -> str:
        """Bring the store's branch up to date. What is uncommitted becomes a commit on top."""
        store, start, last = self.store, await self.recall("started"), await self.recall("heads")
        if not (start and self.files.exists()):
            return last or await store.main()
        head = await self.read_head() or await self.recall("committed") or start
        tree, committed = await self.observer.snapshot(start, head), await store.tree_of(head)
        if tree != committed:
            await self._import(self.observer.jailed(), self.observer.path, SNAPSHOT_REF)
        parents = [head]
        # Or its next edit to a line would conflict with its own last one.
        if (published := await self.recall("published")) and published != head:
            if await store.contains(published, head):
                parents = [published]
            elif not await store.contains(head, published):
                parents.append(published)
        tree = await veils.lift(store, tree, start, parents)
        if len(parents) == 1 and tree == await store.tree_of(parents[0]):
            tip = parents[0]
        elif last and not message and await self._is_made_of(last, tree, parents):
            tip = last
        else:
            author = self._worktree.author
            tip = await store.commit(tree, parents, message or f"Work by {author}", author)
        await self.note(tip, "heads")
        return tip

    async def _is_made_of(self, commit: str, tree: str, parents: list[str]) -> bool:
        parts = await self.store.git("rev-parse", f"{commit}^{{tree}}", f"{commit}^@")
        return parts.split() == [tree, *parents]

    async def _import(self, sender: Git, repository: Path, ref: str) -> str:
        server = sender.as_shell("upload-pack", "--strict")
        git = self.store.git
        bounded = evolve(git, argv=["prlimit", f"--fsize={_LARGEST_IMPORT}", *git.argv], seconds=60)
        await bounded(
            *("fetch", "--quiet", "--no-tags"),
            *("--no-write-fetch-head", "--no-recurse-submodules", f"--upload-pack={server}"),
            *(repository, f"+{ref}:{self.ref('incoming')}"),
        )
        return await git("rev-parse", "--verify", f"{self.ref('incoming')}^{{commit}}")

    async def _new_repository(self, draft: Path, commit: str) -> Git:
        """No seat has seen the draft, so git needs no jail there."""
        store, branch, author = self.store, self._worktree.branch, self._worktree.author
        await store.borrower(draft, store.shared_path, f"--initial-branch={branch}")
        append(draft / ".git/info/exclude", SET_ASIDE)
        git = Git.own().at(draft / ".git", draft)
        await git("config", "user.name", author)
        await git("config", "user.email", email_of(author))
        await git("fetch", "--no-tags", "--no-write-fetch-head", store.path, commit)
        await git("update-ref", "HEAD", commit)
        await self.show_main(git)
        return git
