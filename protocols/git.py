"""Worktrees and branches: what they are called, and what is known of them."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from attrs import frozen

from protocols.chat import Channel, RoomKind
from protocols.vendor import Tools
from protocols.vendors.codex import settings as codex
from protocols.vendors.gemini import settings as gemini
from protocols.workspace import Berth, Workspace

_VEILS = {"codex": codex.HIDDEN, "gemini": gemini.HIDDEN}
VEILED = tuple(name for names in _VEILS.values() for name in names)
"""What a jail may show empty, whatever the repository has there. See `Launch.hidden`."""

_NAMED = 20
_SHORTEST_COMMIT = 7
_URL = re.compile(r"[^/]*:")


@frozen
class Worktree:
    berth: Berth
    branch: str
    author: str

    @property
    def workspace(self) -> Workspace:
        assert self.berth.workspace
        return self.berth.workspace


@frozen(kw_only=True)
class Changes:
    """What a branch has that the main branch lacks."""

    commit: str
    ahead: int
    files: int
    summary: str
    patch: str = ""
    is_cut: bool = False


@frozen
class Merged:
    commit: str
    """The main branch, afterwards."""
    changed: bool
    conflicts: Sequence[str] = ()


def veiled_from(provider: str, tools: Tools) -> Sequence[str]:
    return () if tools is Tools.AUTO else _VEILS.get(provider, ())


def is_url(source: str) -> bool:
    """As git has it: a colon comes before any slash."""
    return bool(_URL.match(source))


def is_short_for(typed: str, commit: str) -> bool:
    return len(typed) >= _SHORTEST_COMMIT and commit.startswith(typed.lower())


def branch_names(seat: str, channel: Channel, council_id: int | None) -> Iterator[str]:
    """In order of preference."""
    place = channel.name if channel.kind is RoomKind.CHANNEL else channel.kind.value
    words = re.findall("[a-z0-9]+", f"{seat} {place}".lower())
    name = "helix/" + "-".join(words)[:100] + (f"-council-{council_id}" if council_id else "")
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def conflict_in(files: Sequence[str]) -> str:
    more = f" and {len(files) - _NAMED} more" if len(files) > _NAMED else ""
    return f"conflict in {', '.join(files[:_NAMED])}{more}, so nothing was changed"


def briefing(worktree: Worktree) -> str:
    main = worktree.workspace.branch
    return (
        f"Your working directory is your own git worktree, on the branch `{worktree.branch}`. "
        "Stay on it. All that you change there counts, committed or not. You cannot push: an "
        f"operator merges your work into `{main}`. To catch up, or to resolve a conflict, commit "
        f"and run `git merge {main}`."
    )
