"""The errand that finds out what a source is, on the workspace's machine."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import trio
from attrs import evolve

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces.git import Git, GitError
from protocols.git import is_url
from protocols.workspace import Workspace

_ANSWER_SECONDS = 30
_SEARCH_SECONDS = 30
_SYSTEM_TREES = (
    *("/bin", "/boot", "/dev", "/etc", "/lib", "/lib32", "/lib64", "/proc", "/run", "/sbin"),
    *("/sys", "/usr", "/var/spool", "/var/log"),
)
_SYSTEM_PLACES = (
    "/home",
    "/media",
    "/mnt",
    "/opt",
    "/root",
    "/srv",
    "/tmp",
    "/var/lib",
    "/var/tmp",
)


async def survey(
    site: Site, wanted: Workspace, source: str | None, neighbours: Sequence[Workspace]
) -> Workspace:
    if source and is_url(source):
        return await _as_repository(wanted, source)
    if source:
        path = _existing(source)
        _refuse_overlap(site, path, neighbours)
        if path.is_file() or _is_repository(path):
            return await _as_repository(wanted, str(path))
        _refuse_system(path)
        await _refuse_repositories(path)
        wanted = evolve(wanted, directory=str(path))
    if wanted.branch:
        raise HelixError("only a git repository has a branch; name one, or leave the branch out")
    return wanted


async def find_again(site: Site, directory: str) -> None:
    """Or a jail would make it anew, empty, as where a disk is not mounted."""
    if not os.path.isdir(directory):  # noqa: PTH112  # it does not raise for a lack of permission
        raise HelixError(
            f"the project's directory, {directory}, is missing or cannot be read; put it back"
        )


async def _as_repository(wanted: Workspace, source: str) -> Workspace:
    git = Git.operators(_ANSWER_SECONDS)
    try:
        listing = await git("ls-remote", "--symref", "--", source, "HEAD", "refs/heads/*")
    except GitError as error:
        raise HelixError(
            f"cannot read the repository {source}; check the address, and that Helix's user can "
            f"reach it without a prompt ({error})"
        ) from None
    branches = re.findall(r"(?m)^\w+\trefs/heads/(.+)$", listing)
    heads = re.findall(r"(?m)^ref: refs/heads/(.+)\tHEAD$", listing)
    if not branches and _is_repository(path := Path(source)):  # one that is yet to be born
        own = Git.own().at(path / ".git" if (path / ".git").exists() else path)
        heads = [await own("symbolic-ref", "--short", "HEAD")]
    usual = [name for name in ("main", "master") if name in branches]
    branch = wanted.branch or [*heads, *usual, *(branches if len(branches) == 1 else ()), "main"][0]
    if branches and branch not in branches:
        lack = f"branch `{branch}`;" if wanted.branch else "default branch; with `--branch`,"
        raise HelixError(f"{source} has no {lack} choose one of: {', '.join(branches[:20])}")
    if branch.startswith("-") or not await git.holds("check-ref-format", f"refs/heads/{branch}"):
        raise HelixError(f"git does not allow a branch to be called `{branch}`; choose another")
    return evolve(wanted, repository=source, branch=branch)


def _existing(source: str) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111  # it leaves an unknown user as typed
    if not path.is_absolute():
        raise HelixError(f"`{source}` is a relative path; give the whole path, or a URL")
    try:
        return path.resolve(strict=True)
    except (OSError, RuntimeError):
        raise HelixError(f"{path} does not exist or cannot be read; check the path") from None


def _is_repository(path: Path) -> bool:
    is_bare = all(os.path.lexists(path / name) for name in ("HEAD", "objects", "refs"))
    return is_bare or any(os.path.isfile(path / name) for name in (".git", ".git/HEAD"))  # noqa: PTH113


def _refuse_overlap(site: Site, path: Path, neighbours: Sequence[Workspace]) -> None:
    """A repository may hold any of these, since only its commits are read."""
    own = site.home.settings, site.home.state, *site.jail.private
    taken = dict.fromkeys(own, "Helix's own files") | {
        Path(each.directory): f"the project `{each.name}`" for each in neighbours if each.directory
    }
    for place, owner in taken.items():
        if path.is_relative_to(place) or (place.is_relative_to(path) and not _is_repository(path)):
            raise HelixError(f"{path} overlaps {owner}, at {place}; choose another directory")


def _refuse_system(path: Path) -> None:
    home = Path.home().resolve()
    is_settings = home in path.parents and path.relative_to(home).parts[0].startswith(".")
    if (
        is_settings
        or any(place.is_relative_to(path) for place in (home, *map(Path, _SYSTEM_PLACES)))
        or any(map(path.is_relative_to, _SYSTEM_TREES))
    ):
        raise HelixError(
            f"{path} is a system directory, a home, or a home's settings, and seats could change "
            "all of it; choose a directory that holds the project alone"
        )


async def _refuse_repositories(path: Path) -> None:
    """A seat could write hooks and settings there, or the files that they run."""
    if root := next(filter(_is_repository, path.parents), None):
        raise HelixError(f"{path} is inside a git repository; give the repository itself, {root}")
    with trio.move_on_after(_SEARCH_SECONDS):
        for directory, _, _ in os.walk(path):
            if _is_repository(Path(directory)):
                raise HelixError(
                    f"{path} contains a git repository, whose hooks a seat could change; "
                    f"give the repository itself, {directory}"
                )
            await trio.lowlevel.checkpoint()
        return
    raise HelixError(f"{path} is too large to search for git repositories; choose a part of it")
