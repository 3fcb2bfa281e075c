"""Merging, pushing and fetching."""

import pytest
import trio

from helix_actors.errors import HelixError
from helix_actors.workspaces import merging
from protocols.git import VEILED
from tests.support.repositories import commit, git, repository
from tests.workspaces.conftest import Seat


def test_only_the_commit_that_was_seen_is_merged(seat):
    ada = seat("ada")
    ada.sh("echo seen > a.txt")
    seen = ada.changes().commit
    ada.sh("echo unseen > a.txt")
    with pytest.raises(HelixError, match="nothing was merged"):
        ada.merge(seen)
    assert ada.merge(ada.changes().commit[:12]).changed
    assert not ada.merge().changed


@pytest.mark.parametrize("then", [":", "git commit -am Again"])
def test_a_seat_does_not_conflict_with_its_own_merged_work(seat, then):
    ada = seat("ada")
    ada.sh("echo first > a.txt")
    ada.merge()
    ada.sh(f"echo second > a.txt; {then}")
    assert "-first\n+second" in ada.changes().patch
    assert ada.merge().changed


@pytest.mark.parametrize("options", [(), ("--bare",)])
def test_an_empty_repository_gets_its_first_work(here, settle, tmp_path, options):
    empty = repository(tmp_path / "empty", None, *options)
    ada = Seat(here, workspace := settle(empty), "ada")
    assert not trio.run(merging.fetch, here, workspace).changed
    ada.sh("echo hello > a.txt; git add .; git commit -m First")
    ada.merge()
    trio.run(merging.push_main, here, workspace)
    assert git(empty, "show", "trunk:a.txt") == "hello"


def test_a_shallow_source_with_another_hash_works(here, settle, tmp_path):
    source = repository(tmp_path / "deep", {"a.txt": "one\n"}, "--object-format=sha256")
    commit(source, {"b.txt": "later\n"})
    git(tmp_path, "clone", "--depth=1", source.as_uri(), "shallow")
    ada = Seat(here, workspace := settle(tmp_path / "shallow"), "ada")
    ada.sh("git log; echo 1 > a.txt")
    ada.merge()
    trio.run(merging.push_main, here, workspace)
    assert (tmp_path / "shallow/a.txt").read_text() == "1\n"


def test_a_push_overwrites_nothing(seat, here, workspace, source):
    ada = seat("ada")
    ada.sh("echo ada > a.txt")
    ada.merge()
    (source / "b.txt").write_text("unsaved\n")
    with pytest.raises(HelixError, match="unstaged changes"):
        trio.run(merging.push_main, here, workspace)
    commit(source, {})
    with pytest.raises(HelixError, match="helix workspace fetch shop"):
        trio.run(merging.push_main, here, workspace)
    assert trio.run(merging.fetch, here, workspace).changed
    trio.run(merging.push_main, here, workspace)
    assert [(source / name).read_text() for name in ("a.txt", "b.txt")] == ["ada\n", "unsaved\n"]


def test_a_seat_resolves_a_conflict_with_the_source(seat, here, workspace, source):
    ada = seat("ada")
    ada.sh("echo ada > a.txt; git commit -am Ada")
    main = ada.merge().commit
    commit(source, {"a.txt": "alice\n"})
    fetched = trio.run(merging.fetch, here, workspace)
    assert (fetched.commit, fetched.conflicts) == (main, ["a.txt"])
    ada.show_main()
    ada.sh("git merge origin/trunk || echo both > a.txt; git commit -am Both")
    ada.merge()
    trio.run(merging.push_main, here, workspace)
    assert (source / "a.txt").read_text() == "both\n"


def test_a_branch_can_be_pushed_again_after_its_history_is_rewritten(seat, here, source):
    ada = seat("ada")
    for script in (
        "echo 1 > a.txt; git commit -am One",
        "echo 2 > a.txt; git commit --amend -am 2",
    ):
        ada.sh(script)
        trio.run(merging.push_branch, here, ada.worktree)
    assert (git(source, "show", "helix/ada:a.txt"), git(source, "show", "trunk:a.txt")) == (
        "2",
        "one",
    )


def test_a_conflict_is_resolved_though_main_has_changed_what_the_jail_hides(seat, source):
    commit(source, {".agents/skill.md": "old\n"})
    ada, bo = seat("ada"), seat("bo")
    ada.enter(VEILED)
    assert ada.sh("git status --short", hidden=True) == ""
    bo.sh("echo bo > a.txt; echo new > .agents/skill.md; echo more > .agents/more.md")
    bo.merge()
    ada.sh("echo ada > a.txt; git add --all; git commit -m Ada", hidden=True)
    assert ada.merge().conflicts == ["a.txt"]
    ada.show_main()
    resolve = "git merge trunk || echo both > a.txt; git add --all; git commit -m Both"
    ada.sh(resolve, hidden=True)
    assert ada.changed() == ["a.txt"]
    assert ada.merge().changed
    ada.enter()
    assert ada.sh("git status --short; cat .agents/*") == "more\nnew"
