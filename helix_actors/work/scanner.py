"""One scanner's process: `python -m … SCANNER BASE COMMIT GIT…` prints what it has `Scanned`.

Files are read as git's objects and never checked out, so no path, link, attribute or settings file
of the change has any effect here.
"""

import importlib
import resource
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

import msgspec

from protocols.work.reports import Flaw
from protocols.work.security.findings import FAILED, MOST_FLAWS, Scanned
from protocols.work.security.signs import File, Sign, Unscanned, added

_MOST_MEBIBYTES = 4
_MOST_MEMORY = 2 * 1024**3
_FILE_SECONDS = 30
_LINK, _SUBMODULE, _ABSENT = "120000", "160000", "000000"


class Version(NamedTuple):
    path: str
    mode: str
    blob: str

    @property
    def content(self) -> tuple[str, ...]:
        """All that a scanner goes by."""
        return self.path.rpartition("/")[2], self.mode, self.blob


class Repository:
    def __init__(self, git: Sequence[str]) -> None:
        self._git = git
        pipe = subprocess.PIPE
        self._objects = subprocess.Popen(
            [*git, "cat-file", "--batch-command"], -1, None, pipe, pipe
        )

    def __call__(self, *words: str) -> str:
        output = subprocess.run([*self._git, *words], stdout=subprocess.PIPE, check=True).stdout
        return output.decode(errors="backslashreplace")

    def change(self, *commits: str) -> tuple[list[Version], list[Version]]:
        """The files that differ, before and after. A merge has those that are its own work."""
        options = "-r", "-c", "-z", "--raw", "--root", "--no-commit-id", "--ignore-submodules=none"
        fields = self("diff-tree", *options, *commits).split("\0")
        before, after = [], []
        for entry, path in zip(fields[:-1:2], fields[1::2], strict=True):
            words = entry.lstrip(":").split()[:-1]
            modes, blobs = words[: len(words) // 2], words[len(words) // 2 :]
            *olds, new = (Version(path, *pair) for pair in zip(modes, blobs, strict=True))
            before += [old for old in olds if old.mode != _ABSENT]
            after += [new] * (new.mode != _ABSENT)
        return before, after

    def read(self, name: str) -> bytes:
        assert self._objects.stdout
        if self._size("info", name) > _MOST_MEBIBYTES * 1024**2:
            raise Unscanned(f"over {_MOST_MEBIBYTES} MiB")
        return self._objects.stdout.read(self._size("contents", name) + 1)[:-1]

    def _size(self, command: str, name: str) -> int:
        assert self._objects.stdin
        assert self._objects.stdout
        self._objects.stdin.write(f"{command} {name}\n".encode())
        self._objects.stdin.flush()
        return int(self._objects.stdout.readline().split()[2])


class Scan:
    def __init__(self, scanner: str, repository: Repository) -> None:
        self._rules = importlib.import_module(f"protocols.work.security.{scanner}")
        self._is_for_secrets = scanner == "credentials"
        self._repository = repository
        self._seen: dict[Version, tuple[list[Sign], str | None]] = {}
        self._unscanned: dict[str, set[str]] = defaultdict(set)

    def of(self, base: str, commit: str) -> Scanned:
        before, after = self._repository.change(base, commit)
        signs = self._added(before, after)
        flaws = [_flaw(sign) for sign in signs]
        if self._is_for_secrets:
            flaws += self._in_history(f"{base}..{commit}", {sign.mark for sign in signs})
        flaws.sort(key=lambda flaw: (flaw.path, flaw.line))
        unscanned = {why: sorted(paths) for why, paths in self._unscanned.items()}
        return Scanned(len(after), len(flaws), flaws[:MOST_FLAWS], unscanned)

    def _in_history(self, commits: str, told: set[str]) -> Iterator[Flaw]:
        """Every commit is pushed, with its message, whatever the later ones have removed."""
        for commit in self._repository("rev-list", "--reverse", commits).split():
            message = self._repository.read(commit).partition(b"\n\n")[2]
            in_message = self._rules.scan(File.saved_as("(commit message)", message))
            for sign in (*self._added(*self._repository.change(commit)), *in_message):
                if sign.mark not in told:
                    told.add(sign.mark)
                    yield _flaw(sign, f", in commit {commit[:12]}, which would be pushed")

    def _added(self, before: Sequence[Version], after: Sequence[Version]) -> list[Sign]:
        kept = {version.path for version in after}
        gone = {old.content: old for old in before if old.path not in kept and self._covers(old)}
        moved, signs = set(), []
        for version in filter(self._covers, after):
            if origin := gone.pop(version.content, None):
                moved.add(origin)
                continue
            found, why_not = self._scanned(version)
            signs += found
            if why_not:
                self._unscanned[why_not].add(version.path)
        olds = (old for old in before if signs and old not in moved and self._covers(old))
        return added(signs, [sign for old in olds for sign in self._scanned(old)[0]])

    def _covers(self, version: Version) -> bool:
        return bool(self._rules.covers(version.path))

    def _scanned(self, version: Version) -> tuple[list[Sign], str | None]:
        if version not in self._seen:
            signs: list[Sign] = []
            try:
                self._scan(version, signs)
                self._seen[version] = signs, None
            except Unscanned as why:
                self._seen[version] = signs, str(why)
        return self._seen[version]

    def _scan(self, version: Version, signs: list[Sign]) -> None:
        """What it has found before it raises is kept."""
        if version.mode == _SUBMODULE:
            raise Unscanned("a submodule")
        if version.mode == _LINK and not self._is_for_secrets:
            raise Unscanned("a symbolic link, which is not followed")
        file = File.saved_as(version.path, self._repository.read(version.blob))
        signal.alarm(_FILE_SECONDS)
        try:
            signs.extend(self._rules.scan(file))
        except Unscanned:
            raise
        except Exception as error:  # one file's, and its message might quote a secret
            raise Unscanned(f"{FAILED} ({type(error).__name__})") from None
        finally:
            signal.alarm(0)


def _flaw(sign: Sign, note: str = "") -> Flaw:
    return Flaw(path=sign.path, line=sign.line, rule=sign.rule, text=sign.text + note)


def _give_up(*_: object) -> NoReturn:
    raise Unscanned(f"{FAILED} to finish in {_FILE_SECONDS} seconds")


def main(scanner: str, base: str, commit: str, *git: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    signal.signal(signal.SIGALRM, _give_up)
    sys.stdout.buffer.write(msgspec.json.encode(Scan(scanner, Repository(git)).of(base, commit)))


if __name__ == "__main__":
    main(*sys.argv[1:])
