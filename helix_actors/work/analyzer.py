"""The Repository Analyzer. It reads a commit's names and a few of its files, and runs nothing."""

from typing import NamedTuple

from helix_actors.errors import HelixError
from helix_actors.machines.site import Site
from helix_actors.workspaces.git import failure
from helix_actors.workspaces.store import Store
from protocols.work import stacks
from protocols.work.reports import Stack
from protocols.work.stacks.tree import Tree, Unreadable
from protocols.workspace import Workspace

_LARGEST_READ = 1024 * 1024


class WrongProject(HelixError):
    """The fault is in the commit, so another commit can put it right."""


async def analyze(site: Site, workspace: Workspace, commit: str) -> Stack:
    store = Store(site, workspace)
    listed = await entries(store, commit)
    paths = [path for path in stacks.to_read(listed) if listed[path].is_file]
    contents = {}
    for path in paths:
        done = await store.git.attempt("cat-file", "blob", listed[path].id, most=_LARGEST_READ)
        if done.status > 0:
            raise failure("cat-file", done)
        if len(done.output) > _LARGEST_READ and path.endswith((".json", ".toml")):
            raise WrongProject(f"{path} is larger than 1 MiB; make it smaller")
        contents[path] = done.output[:_LARGEST_READ]
    try:
        return stacks.stack_of(Tree(listed, contents))
    except Unreadable as error:
        raise WrongProject(str(error)) from None


class Entry(NamedTuple):
    mode: str
    kind: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


async def entries(store: Store, commit: str) -> dict[str, Entry]:
    listing = await store.git.raw("ls-tree", "-r", "-z", "--end-of-options", commit)
    lines = (line.split("\t", 1) for line in listing.decode(errors="surrogateescape").split("\0"))
    return {line[1]: Entry(*line[0].split()) for line in lines if line[1:]}
