"""A worktree's changes are read rightly, whatever its seat has done there."""

import shutil
import subprocess
import sys

import pytest
import trio
from attrs import evolve

from helix_actors.errors import HelixError
from helix_actors.terminal.jail import Jail
from helix_actors.work import commits
from helix_actors.workspaces import worktrees
from protocols.git import Worktree
from protocols.workspace import Berth
from tests.support.helix import eventually
from tests.support.repositories import commit, git
from tests.workspaces.conftest import Seat


def test_all_changes_count_and_looking_disturbs_nothing(seat):
    ada = seat("ada")
    assert ada.sh("git status --short --branch") == "## helix/ada"
    assert (ada.changes().ahead, ada.changes().files) == (0, 0)
    ada.sh("echo 1 >> a.txt; git commit -am One; git rm -q b.txt; echo é > né.txt; echo > x.log")
    state = "git status --short; git rev-parse HEAD; ls .git/index.lock"
    before = ada.sh(f"touch .git/index.lock; {state}")
    assert ada.changed() == ["a.txt", "b.txt", "né.txt"]
    assert ada.changes() == ada.changes()
    assert ada.sh(state) == before
    ada.enter()
    assert ada.sh("git commit -qm Two; git log -1 --format=%an") == "ada"


def test_a_seats_settings_neither_run_outside_its_jail_nor_hide_a_change(seat, tmp_path):
    ada, bo, proof = seat("ada"), seat("bo"), tmp_path / "ran"
    settings = "core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external "
    settings += "merge.x.driver uploadpack.packObjectsHook core.alternateRefsCommand core.pager"
    ada.sh(f"""
        echo hidden > a.txt; git update-index --assume-unchanged a.txt
        echo '* filter=x -diff merge=x' > .gitattributes; mkdir .git/hooks
        for key in {settings}; do git config $key 'touch {proof}'; done
        git config alias.snapshot '!touch {proof}'
        for hook in reference-transaction post-index-change post-checkout; do
            printf '#!/bin/sh\\ntouch {proof}' > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done""")
    assert "+hidden" in ada.changes().patch
    bo.sh("echo 3 > b.txt")
    assert bo.merge().changed
    assert ada.merge().changed
    ada.enter()
    assert (ada.files / "b.txt").read_text() == "3\n"
    assert not proof.exists()


def test_a_seat_can_neither_move_nor_read_other_branches(seat, here, workspace):
    ada, bo, store = seat("ada"), seat("bo"), here.store_of(workspace)
    bo.sh("echo private > b.txt")
    theirs, main = bo.changes().commit, git(store, "rev-parse", "trunk")
    ada.sh(f"""
        if touch "{store}/objects/x" || cat "{store}/config" || git cat-file -e {theirs}
        then exit 1; fi
        git commit --allow-empty -m Mine; git branch trunk; git branch helix/bo; git tag v1""")
    assert ada.changes().ahead == 1
    assert (bo.changes().commit, git(store, "rev-parse", "trunk")) == (theirs, main)
    refs = git(store.with_name("branches.git"), "for-each-ref", "--format=%(refname:short)")
    assert all("helix/" in ref for ref in refs.split())


@pytest.mark.parametrize(
    "harm",
    [
        "rm -rf .git",
        "echo [broken > .git/config",
        "rm -rf .git; ln -s /etc .git",
        "git checkout -b other",
        "git reset --soft HEAD~",
        "rm -rf .git; git init; git add .; git -c user.name=a -c user.email=a commit -m Anew",
    ],
)
@pytest.mark.sweep(4)
def test_no_work_is_lost_with_its_repository(seat, here, workspace, harm):
    ada = seat("ada")
    ada.sh("echo 1 >> a.txt; git commit -am One")
    first = ada.changes().commit
    ada.sh(f"{harm}; echo new > c.txt")
    assert ada.changed() == ["a.txt", "c.txt"]
    branches = here.store_of(workspace).with_name("branches.git")
    assert first in git(branches, "rev-list", "--reflog")
    ada.enter()
    ada.sh("git add .; git commit -m Two")
    assert ada.changed() == ["a.txt", "c.txt"]


def test_a_nested_repositorys_files_are_ordinary_files(seat):
    ada = seat("ada")
    ada.sh("""git init -q new; echo 1 > new/f; git init -q new/deep; echo 2 > new/deep/g
              git clone -q . copy; git add copy; git commit -m Copy""")
    copied = ["copy/.gitignore", "copy/a.txt", "copy/b.txt"]
    assert ada.changed() == [*copied, "new/deep/g", "new/f"]


def test_what_the_jail_hides_is_not_a_change(seat, source):
    (source / ".gemini").symlink_to("b.txt")
    commit(source, {".codex": "a file\n", ".agents/skill.md": "old\n"})
    ada, bo = seat("ada"), seat("bo")
    ada.sh("echo 1 > a.txt; git add --all; git commit -m All", hidden=True)
    assert (ada.files / ".codex").read_text() == "a file\n"
    assert ada.changed() == ["a.txt"]
    bo.sh("echo new > .agents/skill.md")
    assert bo.changed() == [".agents/skill.md"]
    bo.merge()
    assert ada.merge().changed
    ada.enter()
    assert (ada.files / ".agents/skill.md").read_text() == "new\n"
    assert (ada.files / ".gemini").is_symlink()


def test_only_a_worktree_with_nothing_unmerged_follows_the_main_branch(seat):
    ada, bo, cy = seat("ada"), seat("bo"), seat("cy")
    ada.sh("rm a.txt; echo new > c.txt")
    cy.sh("echo mine > d.txt")
    main = ada.merge().commit
    for each in (ada, bo, cy):
        each.enter()
    for each in (ada, bo):
        assert each.sh("git status --short; git rev-parse HEAD; echo *") == f"{main}\nb.txt c.txt"
    assert cy.sh("git rev-parse trunk; echo *") == f"{main}\na.txt b.txt d.txt"


def test_a_step_becomes_a_commit_in_the_worktree_too(seat, here):
    ada = seat("ada")
    made = base = ada.sh("git rev-parse HEAD")
    for step in ("First", "Second"):
        ada.sh(f"echo {step} > a.txt")
        made = trio.run(commits.seal, here, ada.worktree, made, base, step).commit
        assert ada.sh("git status --short; git log -1 --format='%H %s'") == f"{made} {step}"
    assert (ada.changes().commit, ada.changes().ahead) == (made, 2)


def test_a_long_patch_is_cut(seat):
    ada = seat("ada")
    ada.sh("seq 500000 > long.txt")
    changes = ada.changes()
    assert changes.is_cut
    assert 1_000_000 < len(changes.patch) <= 2**20
    assert "500000 insertions" in changes.summary


def test_without_a_jail_a_used_worktree_is_not_read(here, workspace):
    ada = Seat(evolve(here, jail=Jail(None, "bubblewrap is not installed")), workspace, "ada")
    ada.enter()
    assert (ada.files / "a.txt").exists()
    with pytest.raises(HelixError, match="only when confined, but bubblewrap is not installed"):
        ada.changes()


def test_seats_that_arrive_together_need_the_source_only_once(here, workspace, source, seat):
    async def arrive():
        async with trio.open_nursery() as nursery:
            for name in "abc":
                worktree = Worktree(Berth(name, workspace), f"helix/{name}", name)
                nursery.start_soon(worktrees.make_ready, here, worktree, None, ())

    trio.run(arrive)
    shutil.rmtree(source)
    assert [seat(name).sh("git fsck; cat a.txt") for name in "abcd"] == ["one"] * 4


def test_a_clone_that_is_killed_is_made_again(here, workspace, seat, tmp_path):
    reached, settings = tmp_path / "reached", tmp_path / "gitconfig"
    stall = f"touch {reached}; while test -e {reached}; do sleep 0.05; done; false"
    settings.write_text(f'[uploadpack]\npackObjectsHook = "{stall}"\n')
    script = f"""
import os, trio
from pathlib import Path
from helix_actors.home import Home
from helix_actors.machines.site import Site
from helix_actors.workspaces.store import Store, Workspace
os.environ["GIT_CONFIG_GLOBAL"], home = {str(settings)!r}, Path({str(here.home.state)!r})
trio.run(Store(Site(Home(home, home), None), {workspace!r}).clone_once)"""
    with subprocess.Popen([sys.executable, "-c", script]) as cloning:
        eventually(reached.exists)
        cloning.kill()
    assert not here.store_of(workspace).exists()
    assert seat("ada").sh("cat a.txt") == "one"
    reached.unlink()
    assert not list(here.directory_of(workspace).glob("draft-*"))


def test_a_step_that_was_sealed_and_never_recorded_keeps_its_work(here, seat):
    ada = seat("ada")
    tip = ada.changes().commit
    trio.run(commits.bring, here, ada.worktree, tip, True)
    ada.sh("echo new > c.txt")
    trio.run(commits.seal, here, ada.worktree, tip, tip, "Step")
    trio.run(commits.bring, here, ada.worktree, tip, True)
    assert ada.changed() == ["c.txt"]


def test_files_that_only_look_changed_are_not_stored_again(seat):
    ada = seat("ada")
    ada.sh("touch -d yesterday a.txt b.txt")
    assert ada.changed() == []
    blob = ada.sh("git rev-parse HEAD:a.txt")
    assert not (ada.folder.path / "observer.git/objects" / blob[:2] / blob[2:]).exists()
