"""Running git: with no settings but Helix's, with the operator's, or in a jail."""

import fcntl
import os
import re
import shlex
import shutil
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import trio
from attrs import evolve, frozen

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.program import Program
from protocols.vendor import Launch

Word = str | Path

MOST_OUTPUT = 64 * 1024 * 1024
_LOCK_POLL_SECONDS = 0.01
_OLDEST = (2, 38)
"""The first whose `merge-tree` merges without a worktree."""
_WANTED = f"version {_OLDEST[0]}.{_OLDEST[1]} or later"
# Nothing is ever collected: worktrees borrow objects that no ref here may lead to.
_SETTINGS = (
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false"),
    *("-c", "core.fsmonitor=false", "-c", "core.quotePath=false"),
)
_OWN = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_AUTHOR_NAME": "Helix",
    "GIT_AUTHOR_EMAIL": "helix@helix.invalid",
    "GIT_COMMITTER_NAME": "Helix",
    "GIT_COMMITTER_EMAIL": "helix@helix.invalid",
}
_NEVER_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_NOT_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "SSH_ASKPASS"),
)


class GitError(HelixError):
    """Git failed, or took too long."""


@frozen
class Git:
    argv: Sequence[Word]
    env: Mapping[str, str]
    seconds: float = 300

    @classmethod
    def own(cls) -> "Git":
        """For repositories that no seat can write."""
        return cls([_program(), *_SETTINGS], {"PATH": os.environ["PATH"], **_OWN})

    @classmethod
    def operators(cls, seconds: float) -> "Git":
        """With the user's settings and credentials, for reaching a source and nothing else."""
        inherited = {k: v for k, v in os.environ.items() if k not in _NOT_INHERITED}
        return cls([_program(), *_SETTINGS], inherited | _NEVER_PROMPT | {"LC_ALL": "C"}, seconds)

    @classmethod
    def confined(
        cls, jail: Jail, home: Path, writable: Sequence[Path], readable: Sequence[Path]
    ) -> "Git":
        if not jail.bubblewrap:
            raise HelixError(
                f"git runs in a seat's worktree only when confined, but {jail.problem}"
            )
        launch = Launch(args=[*_SETTINGS, "-c", f"core.hooksPath={os.devnull}"], env=_OWN)
        program = Program(_program(), None)
        command = jail.confine(program, launch, home, home, writable, readable, network=False)
        return cls(command.argv, command.env, seconds=60)

    def at(self, repository: Path, files: Path | None = None) -> "Git":
        places: list[Word] = ["-C", files, f"--work-tree={files}"] if files else []
        return evolve(self, argv=[*self.argv, f"--git-dir={repository}", *places])

    def within(self, seconds: float) -> "Git":
        return evolve(self, seconds=seconds)

    def by(self, author: str) -> "Git":
        identity = {"GIT_AUTHOR_NAME": author, "GIT_AUTHOR_EMAIL": email_of(author)}
        return evolve(self, env={**self.env, **identity})

    def as_shell(self, *words: str) -> str:
        variables = [f"{name}={value}" for name, value in self.env.items() if name in _OWN]
        return shlex.join(["env", "-i", *variables, *map(str, self.argv), *words])

    async def __call__(self, *words: Word, given: bytes = b"") -> str:
        return (await self.raw(*words, given=given)).decode(errors="replace").strip()

    async def raw(self, *words: Word, given: bytes = b"") -> bytes:
        done = await self.attempt(*words, given=given)
        if len(done.output) > MOST_OUTPUT:
            raise GitError(f"`git {words[0]}` had too much to say; remove or ignore some files")
        if done.status:
            raise failure(str(words[0]), done)
        return done.output

    async def holds(self, *words: Word) -> bool:
        return (await self.attempt(*words)).status == 0

    async def find(self, ref: str) -> str | None:
        done = await self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", ref)
        return None if done.status else done.output.decode().strip()

    async def attempt(
        self, *words: Word, given: bytes = b"", most: int = MOST_OUTPUT
    ) -> processes.Captured:
        with trio.move_on_after(self.seconds):
            return await processes.capture([*self.argv, *words], self.env, given, most)
        raise GitError(f"`git {words[0]}` did not finish in {self.seconds:.0f} seconds")


async def version() -> str:
    """Refuse a git that is too old."""
    said = await Git.own()("version")
    if tuple(map(int, re.findall(r"\d+", said)[:2])) < _OLDEST:
        raise HelixError(f"{said} is too old to merge; install {_WANTED}")
    return said


def failure(command: str, done: processes.Captured) -> GitError:
    lines = done.last_words.decode(errors="replace").splitlines()
    said = " ".join(" ".join(line for line in lines if not line.startswith("hint:")).split())
    return GitError(f"`git {command}` failed: {said[:600]}")


def email_of(author: str) -> str:
    return f"{author}@helix.invalid"


@asynccontextmanager
async def locked(directory: Path) -> AsyncIterator[None]:
    """Keep out other tasks and processes. A crash lets go."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        while not _take(descriptor):  # noqa: ASYNC110
            await trio.sleep(_LOCK_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def locked_if_free(directory: Path) -> Iterator[bool]:
    """The same lock, without waiting. A directory that has gone is not free."""
    with ExitStack() as stack:
        try:
            stack.callback(os.close, descriptor := os.open(directory, os.O_RDONLY))
        except FileNotFoundError:
            yield False
        else:
            yield _take(descriptor)


def _take(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _program() -> Path:
    if found := shutil.which("git"):
        return Path(found).resolve()
    raise HelixError(f"git is not installed; install the `git` package, {_WANTED}")
