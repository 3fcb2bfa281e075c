"""A project's workspace: the boundary of what its seats can touch."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen


@frozen(kw_only=True)
class Workspace:
    id: int
    """That of its project."""
    name: str
    key: str
    """Names its directory, which must not be mistaken for another database's."""
    host: str | None = None
    """Where its files and programs are, as `ssh` takes it. With none, they are with the daemon."""
    repository: str | None = None
    """Where it is cloned from and pushed to. Each conversation then has a worktree."""
    branch: str | None = None
    """The repository's main branch."""
    directory: str | None = None
    """Without a repository, all its conversations work here, or else in one that Helix keeps."""
    default_seat: str | None = None
    mcp_servers: Sequence[str] = ()
    profiles: Mapping[str, str] = field(factory=dict)
    """By seat, the name of its profile."""


@frozen
class Berth:
    """Says which folder is a conversation's. It has another in each workspace."""

    folder: str
    workspace: Workspace | None
