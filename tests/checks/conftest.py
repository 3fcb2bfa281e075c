import pytest
import trio

from helix_actors.home import Home
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Jail
from helix_actors.work import analyzer, yard
from helix_actors.workspaces.store import Store
from protocols.workspace import Workspace
from tests.support.repositories import commit, git, repository


class Project:
    """A workspace whose main branch has these files."""

    def __init__(self, site, directory, files):
        self.site, self.source = site, repository(directory, files)
        self.workspace = Workspace(
            id=1, name="shop", key=directory.name, repository=str(directory), branch="trunk"
        )
        self.store = Store(site, self.workspace)
        trio.run(self.store.clone_once)
        self.base = self.tip = git(self.source, "rev-parse", "HEAD")
        self.directory = site.directory_of(self.workspace)

    def change(self, files):
        self.tip = commit(self.source, files)
        git(self.store.path, "fetch", self.source, "trunk")
        return self.tip

    def errand(self, errand, *commits):
        return trio.run(errand, self.site, self.workspace, *commits or [self.tip])

    def open(self):
        return yard.open_yard(self.site, self.workspace, self.tip)

    async def install_and_run(self, line):
        async with self.open() as opened:
            how = await opened.install(await analyzer.analyze(self.site, self.workspace, self.tip))
            return how, (await opened.run(line, 60)).output

    def sh(self, line):
        """How its dependencies came, and what the line printed."""
        return trio.run(self.install_and_run, line)


@pytest.fixture
def project(tmp_path):
    home = tmp_path / "the home"
    site = Site(Home(home, home), Jail.probe([home]))
    return lambda files, name="shop": Project(site, tmp_path / name, files)
