"""Helix's two bare repositories for a workspace. No seat can write to either.

`repository.git` has the main branch, and every worktree borrows its objects. The seats' branches
are in `branches.git`, so that no seat can read another's work until it is merged.
"""

import os
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces.git import Git, GitError, failure, locked
from protocols.git import Changes, Merged
from protocols.workspace import Workspace

TRANSFER_SECONDS = 3600
_MOST_PATCH = 1024 * 1024
_MOST_INDEXED = 50_000
_DURABLE = "[core]\nfsync = committed\nlogAllRefUpdates = always\n[gc]\nauto = 0\n"


class Store:
    def __init__(self, site: Site, workspace: Workspace) -> None:
        assert workspace.repository
        assert workspace.branch
        self.source, self.branch = workspace.repository, workspace.branch
        self.main_ref = f"refs/heads/{self.branch}"
        self.source_ref = f"refs/remotes/origin/{self.branch}"
        self.shared_path = site.store_of(workspace)
        self.path = self.shared_path.with_name("branches.git")
        self.shared = Git.own().at(self.shared_path)
        self.git = Git.own().at(self.path)
        """Sees the objects of both."""

    async def clone_once(self) -> None:
        if not self.path.exists():
            async with self.locked():
                if not self.shared_path.exists():
                    async with drafting(self.shared_path) as draft:
                        await self._clone(draft)
                if not self.path.exists():
                    async with drafting(self.path) as draft:
                        await self.borrower(draft, self.shared_path, "--bare")
                        append(draft / "config", f"{_DURABLE}[fetch]\nfsckObjects = true\n")

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """For changing `repository.git`."""
        async with locked(self.shared_path.parent):
            for left_by_a_crash in self.shared_path.glob("refs/**/*.lock"):
                left_by_a_crash.unlink()
            (self.shared_path / "HEAD.lock").unlink(missing_ok=True)
            yield

    async def borrower(self, path: Path, lender: Path, *options: str) -> None:
        """Make a repository that finds the lender's objects, wherever the two are moved."""
        hashing = await self.shared("rev-parse", "--show-object-format")
        await Git.own()("init", "--template=", f"--object-format={hashing}", *options, path)
        own = path if "--bare" in options else path / ".git"
        objects = os.path.relpath(lender / "objects", own / "objects")
        append(own / "objects/info/alternates", f"{objects}\n")
        if (shallow := self.shared_path / "shallow").exists():
            shutil.copy(shallow, own)

    async def main(self) -> str:
        return await self.shared("rev-parse", "--verify", self.main_ref)

    async def contains(self, commit: str, earlier: str) -> bool:
        return await self.git.holds("merge-base", "--is-ancestor", earlier, commit)

    async def tree_of(self, commit: str) -> str:
        return await self.git("rev-parse", f"{commit}^{{tree}}")

    async def commit(self, tree: str, parents: list[str], message: str, author: str) -> str:
        words = [word for parent in parents for word in ("-p", parent)]
        return await self.git.by(author)("commit-tree", *words, tree, given=f"{message}\n".encode())

    async def changes(self, old: str, new: str, *, with_patch: bool) -> Changes:
        """What `new` has done since it parted from `old`."""
        diff = ("diff", "--no-ext-diff", "--no-textconv", f"{old}...{new}")
        summary = await self.git(*diff, "--shortstat")
        patch = (await self.git.attempt(*diff, most=_MOST_PATCH)).output if with_patch else b""
        if is_cut := len(patch) > _MOST_PATCH:  # between lines, so that no credential is halved
            patch = patch[: patch.rfind(b"\n", 0, _MOST_PATCH) + 1]
        return Changes(
            commit=new,
            ahead=int(await self.git("rev-list", "--count", f"{old}..{new}")),
            files=int(summary.split()[0]) if summary else 0,
            summary=summary or "no changes",
            patch=patch.decode(errors="replace"),
            is_cut=is_cut,
        )

    async def join(self, ours: str, theirs: str, message: str) -> Merged:
        """A commit that has both. No branch is moved."""
        if await self.contains(ours, theirs):
            return Merged(ours, changed=False)
        if await self.contains(theirs, ours):
            return Merged(theirs, changed=True)
        options = "--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories"
        done = await self.git.attempt("merge-tree", *options, "-z", ours, theirs)
        if not done.output:
            raise failure("merge-tree", done)
        tree, *conflicts = done.output.decode(errors="replace").rstrip("\0").split("\0")
        if done.status:
            return Merged(ours, changed=False, conflicts=conflicts or ["a renamed directory"])
        return Merged(await self.commit(tree, [ours, theirs], message, "helix"), changed=True)

    async def merge(self, commit: str, message: str) -> Merged:
        """Into the main branch, or else change nothing. The caller holds the lock."""
        main = await self.main()
        if not (joined := await self.join(main, commit, message)).changed:
            return joined
        commit = joined.commit
        await self.shared("fetch", "--no-tags", "--no-write-fetch-head", self.path, commit)
        await self.shared("update-ref", self.main_ref, commit, main)
        return Merged(commit, changed=True)

    async def _clone(self, draft: Path) -> None:
        options = "--quiet", "--bare", "--no-local", "--template="
        try:
            await Git.operators(TRANSFER_SECONDS)("clone", *options, "--", self.source, draft)
        except GitError as error:
            raise HelixError(f"cannot clone {self.source}: {error}") from None
        append(draft / "config", _DURABLE)
        git = Git.own().at(draft)
        if main := await git.find(self.main_ref):
            await git("update-ref", self.source_ref, main)
        elif await git("for-each-ref", "--count=1", "refs/heads"):
            raise HelixError(f"{self.source} has no branch `{self.branch}`; make it there")
        else:  # branches need a commit in common
            first = await git("commit-tree", "-m", "Start the repository", await git("mktree"))
            await git("update-ref", self.main_ref, first)
        await git("symbolic-ref", "HEAD", self.main_ref)
        await index_history(draft)


async def index_history(repository: Path) -> None:
    """So that tracing a line skips the commits that leave its file alone. Hold the lock."""
    (repository / "objects/info/commit-graphs/commit-graph-chain.lock").unlink(missing_ok=True)
    options = "--reachable", "--split", "--changed-paths", f"--max-new-filters={_MOST_INDEXED}"
    await Git.own().at(repository).within(TRANSFER_SECONDS)("commit-graph", "write", *options)


@asynccontextmanager
async def drafting(path: Path) -> AsyncIterator[Path]:
    """A directory takes its name only once it is whole. The caller holds a lock on its parent."""
    await discard(*path.parent.glob("draft-*"))
    draft = path.with_name(f"draft-{secrets.token_hex(4)}")  # a killed git may still be writing
    try:
        yield draft
        draft.rename(path)
    finally:
        if draft.exists():
            await discard(draft)


async def discard(*paths: Path) -> None:
    """Whatever permissions they have been left with. Neither program follows a link within them."""
    if paths:  # in a process, since there may be very many files
        script = 'rm -rf -- "$@" || { chmod -R u+rwX -- "$@"; rm -rf -- "$@"; }'
        await processes.capture(["sh", "-c", script, "sh", *paths], {"PATH": os.defpath}, b"", 0)


def append(file: Path, text: str) -> None:
    file.parent.mkdir(exist_ok=True)
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text)
