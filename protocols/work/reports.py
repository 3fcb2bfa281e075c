"""What the phases that are code find. These are stored, so a new field needs a default."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen


@frozen(kw_only=True)
class Stack:
    """What a repository is made of. Each command is a line for `sh`, at its top."""

    names: Sequence[str] = ()
    install: str | None = None
    locks: Sequence[str] = ()
    """The only files and folders that `install` sees. With none, it sees them all."""
    setup: str | None = None
    """The dependencies' own scripts, which `install` has put off until there is no network."""
    build: str | None = None
    test: str | None = None
    run: str | None = None
    bench: str | None = None
    scripts: Mapping[str, str] = field(factory=dict)
    """What a command such as `npm test` stands for, by the command."""


@frozen(kw_only=True)
class Trial:
    """A commit's build and tests."""

    passed: bool | None
    """None if there was nothing to run, or it could not be run."""
    summary: str
    output: str = ""
    """The end of what a failing command printed."""
    obstacle: str = ""
    """Why it could not be run, in Helix's own words alone."""


@frozen(kw_only=True)
class Flaw:
    path: str
    line: int
    rule: str
    text: str
    """Never the secret itself."""


@frozen(kw_only=True)
class Audit:
    summary: str
    flaws: Sequence[Flaw] = ()
    gaps: Sequence[str] = ()
    """Each part that could not be run, and why."""
    broken: Sequence[str] = ()
    """The subjects whose scanner failed, on the whole change or on one file."""
