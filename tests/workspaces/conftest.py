import subprocess
from pathlib import Path

import pytest
import trio

from helix_actors.home import Home
from helix_actors.machines.site import Site
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.program import Program
from helix_actors.workspaces import merging, worktrees
from helix_actors.workspaces.survey import survey
from protocols.git import VEILED, Worktree
from protocols.vendor import Launch
from protocols.workspace import Berth, Workspace
from tests.support.repositories import repository

WANTED = Workspace(id=1, name="shop", key="key")
FILES = {"a.txt": "one\n", "b.txt": "two\n", ".gitignore": "*.log\n"}


class Seat:
    """A worktree, and a shell in the jail that a seat has there."""

    def __init__(self, site, workspace, name):
        self.site, self.worktree = site, Worktree(Berth(name, workspace), f"helix/{name}", name)
        self.folder = site.folder(self.worktree.berth)
        self.files = self.folder.workdir
        self.enter()

    def enter(self, veiled=()):
        trio.run(worktrees.make_ready, self.site, self.worktree, None, veiled)

    def sh(self, script, hidden=False):
        launch = Launch(args=["-ec", script], hidden=VEILED if hidden else ())
        command = self.site.jail.tool(Program(Path("/bin/sh").resolve(), None), self.folder, launch)
        done = subprocess.run(command.argv, env=command.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def changes(self):
        return trio.run(worktrees.changes, self.site, self.worktree, True)

    def changed(self):
        lines = self.changes().patch.splitlines()
        return [line.rpartition(" b/")[2] for line in lines if line.startswith("diff --git")]

    def merge(self, commit=None):
        return trio.run(merging.merge, self.site, self.worktree, commit)

    def show_main(self):
        trio.run(worktrees.show_main, self.site, self.worktree)


@pytest.fixture
def here(tmp_path):
    return Site(Home(tmp_path / "the home", tmp_path / "the home"), Jail.probe())


@pytest.fixture
def source(tmp_path):
    return repository(tmp_path / "my shop's code", FILES)


@pytest.fixture
def settle(here):
    return lambda source, wanted=WANTED, others=(): trio.run(
        survey, here, wanted, str(source), others
    )


@pytest.fixture
def workspace(settle, source):
    return settle(source)


@pytest.fixture
def seat(here, workspace):
    return lambda name: Seat(here, workspace, name)
