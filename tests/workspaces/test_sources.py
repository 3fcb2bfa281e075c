"""What a workspace may be made from."""

import pytest
from attrs import evolve

from helix_actors.errors import HelixError
from tests.support.repositories import git, repository
from tests.workspaces.conftest import WANTED


def test_a_repository_is_found_however_it_is_typed(settle, source, monkeypatch):
    monkeypatch.setenv("HOME", str(source.parent))
    for typed in (f"{source}/", f"~/{source.name}", f"{source}/../{source.name}"):
        assert settle(typed) == evolve(WANTED, repository=str(source), branch="trunk")
    assert settle(source.as_uri()).branch == "trunk"
    git(source, "branch", "next")
    assert settle(source, evolve(WANTED, branch="next")).branch == "next"
    with pytest.raises(HelixError, match="no branch `gone`; choose one of: next, trunk"):
        settle(source, evolve(WANTED, branch="gone"))
    git(source, "checkout", "--detach")
    with pytest.raises(HelixError, match="no default branch; with `--branch`, choose one of: next"):
        settle(source)


def test_a_source_is_never_an_option(settle, tmp_path):
    with pytest.raises(HelixError):
        settle(f"--upload-pack=:;touch {tmp_path}/ran")
    assert not (tmp_path / "ran").exists()


def test_a_plain_directory_is_taken_only_if_it_is_safe(settle, here, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "alice"))
    for name in ("notes/inner", "outer/code/docs", "alice/.ssh", "the home/accounts", "free"):
        (tmp_path / name).mkdir(parents=True)
    git(tmp_path / "outer/code", "init")
    (tmp_path / "link").symlink_to(here.home.state)
    notes = settle(f"{tmp_path}/notes/")
    assert (notes.directory, notes.repository) == (str(tmp_path / "notes"), None)
    for path, why in {
        "notes/inner": "overlaps the project `shop`",
        "outer": "contains a git repository",
        "outer/code/docs": "inside a git repository",
        "link/accounts": "Helix's own files",
        "": "Helix's own files",
        "alice": "a home",
        "alice/.ssh": "a home's settings",
        "/usr/share": "system directory",
        "/": "overlaps",
        "missing": "does not exist",
    }.items():
        with pytest.raises(HelixError, match=why):
            settle(tmp_path / path, others=[notes])
    with pytest.raises(HelixError, match="relative path"):
        settle("free")
    with pytest.raises(HelixError, match="only a git repository has a branch"):
        settle(tmp_path / "free", evolve(WANTED, branch="main"))


def test_an_empty_repository_keeps_its_own_name_for_the_main_branch(settle, tmp_path):
    assert settle(repository(tmp_path / "new.git", None, "--bare")).branch == "trunk"
