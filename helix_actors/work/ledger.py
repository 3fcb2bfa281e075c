"""Errands that follow a line back through the commits that made it."""

import unicodedata

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces.git import Git, failure
from helix_actors.workspaces.store import Store
from protocols.text import storable
from protocols.work import likeness, places
from protocols.work.ledger import Edit, How, Trace
from protocols.work.likeness import Excerpt
from protocols.work.patches import Blame, Hunk, Lines, blame_in, hunks_in, lines_of
from protocols.work.places import REACH
from protocols.workspace import Workspace

_MOST_EDITS = 20
_NAMED = 5
_LARGEST_FILE = 8 * 2**20
_SEARCHED_FOR_A_MOVE = 2**20
_BINARY_SNIFF = 8000
_PATCH = "--patch", "--unified=0", "--find-renames", "--no-textconv", "--no-ext-diff"


@frozen
class _Spot:
    commit: str
    path: str
    line: int


async def trace(
    site: Site, workspace: Workspace, commit: str | None, path: str, line: int | Excerpt
) -> Trace | str:
    """From a commit, or else the main branch. A string says why there is no such line.

    An excerpt is of another version of the file.
    """
    store = Store(site, workspace)
    await store.clone_once()
    commit = commit or await store.main()
    found = await _read(store.git, commit, path)
    if found is None:
        listed = await store.git.raw("ls-tree", "-r", "-z", "--name-only", commit)
        paths = listed.decode(errors="replace").split("\0")
        match places.ending_in(path, paths):
            case [only] if isinstance(line, int):  # an excerpt's path is known to be whole
                found = await _read(store.git, commit, only)
        found = found or _no_file(path, places.namesakes(path, paths))
    if isinstance(found, str):
        return found
    path, file = found
    number = line if isinstance(line, int) else likeness.find(line, file)
    if number is None:
        return f"`{path}` has no such line"
    if number not in file:
        return f"`{path}` ends at line {len(file.texts)}" if file.texts else f"`{path}` is empty"
    edits: list[Edit] = []
    spot: _Spot | None = _Spot(commit, path, number)
    while spot and len(edits) < _MOST_EDITS:
        edit, spot = await _edit(store.git, await _blame(store.git, spot))
        edits.append(edit)
    return Trace(commit, path, Excerpt.of(file, number), edits, is_cut=spot is not None)


async def _read(git: Git, commit: str, path: str) -> tuple[str, Lines] | str | None:
    """An accent is one character on some systems, and two on others."""
    if path.partition("/")[0] in (".", ".."):  # git would look for a working directory
        return None
    spellings = path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)
    for spelling in dict.fromkeys(spellings):
        asked = f"{commit}:{spelling}\0".encode(errors="replace")
        options = "-z", "--batch=%(objecttype)"
        done = await git.attempt("cat-file", *options, given=asked, most=_LARGEST_FILE)
        kind, _, content = done.output.partition(b"\n")
        if len(done.output) > _LARGEST_FILE:
            return f"`{path}` is over {_LARGEST_FILE // 2**20} MiB, which is too large to trace"
        if done.status:
            raise failure("cat-file", done)
        if kind == b"tree":
            return f"`{path}` is a directory"
        if kind == b"blob" and b"\0" in content[:_BINARY_SNIFF]:
            return f"`{path}` is binary, so it has no lines"
        if kind == b"blob":
            return spelling, Lines(1, lines_of(content[:-1]))
    return None


def _no_file(path: str, others: list[str]) -> str:
    named = ", ".join(f"`{each}`" for each in others[:_NAMED]) + ", …" * (len(others) > _NAMED)
    return f"there is no file `{path}`" + f" (but there is {named})" * bool(others)


async def _blame(git: Git, spot: _Spot) -> Blame:
    options = "--porcelain", "--no-textconv", f"-L{spot.line},{spot.line}"
    return blame_in(await git.raw("blame", *options, spot.commit, "--", spot.path))


async def _edit(git: Git, blame: Blame) -> tuple[Edit, _Spot | None]:
    """And where the line was before it."""
    options = "--format=%aN%x00%aI%x00%B%x00", "--text", "--diff-merges=first-parent", *_PATCH
    paths = (f":(literal){path}" for path in {blame.path, blame.old_path})
    shown = await git.raw("show", *options, blame.commit, "--", *paths)
    *facts, patch = shown.split(b"\0", 3)
    author, at, message = (fact.decode(errors="replace") for fact in facts)
    hunks = list(hunks_in(patch))
    if not (hunk := next((each for each in hunks if blame.line in each.after), None)):
        raise HelixError(f"git gives the line to {blame.commit[:12]}, which does not change it")
    how, source, old = await _origin(git, blame, hunk)
    edit = Edit(
        how=how,
        commit=blame.commit,
        author=author,
        at=at,
        message=message.strip(),
        path=storable(blame.path),
        before=source.before.around(old or likeness.opposite(hunk, blame.line), REACH),
        after=Excerpt.of(hunk.after, blame.line),
    )
    return edit, _Spot(f"{blame.commit}^", source.old_path, old) if old else None


async def _origin(git: Git, blame: Blame, hunk: Hunk) -> tuple[How, Hunk, int | None]:
    """`git blame -C` would take a copy for a move, and pass over whoever made either."""
    if old := likeness.respaced(hunk, blame.line):
        return How.CHANGED, hunk, old
    options = *_PATCH, "--diff-filter=MDR"
    whole = await git.attempt("diff-tree", *options, blame.commit, most=_SEARCHED_FOR_A_MOVE)
    if found := likeness.moved(Excerpt.of(hunk.after, blame.line), list(hunks_in(whole.output))):
        return How.MOVED, *found
    old = likeness.rewritten(hunk, blame.line)
    return How.CHANGED if old else How.ADDED, hunk, old
