"""A merged order's worktree is removed only if its branch holds all that was in it."""

import pytest
import trio

from helix_actors.work import clearing
from tests.support.repositories import git

NESTED = "git init -q lib; git -C lib -c user.name=a -c user.email=a commit --allow-empty -m Lib"
SUBMODULE = f"{NESTED}; git submodule add ./lib lib; git commit -m Add; echo edit > lib/f"


def test_uncommitted_files_go_to_the_branch(seat, here, workspace):
    ada = seat("ada")
    ada.sh(f"echo new > c.txt; mkdir x.log; cd x.log; {NESTED}")  # which git ignores
    trio.run(clearing.clear, here, ada.worktree)
    assert not ada.files.exists()
    assert (
        git(here.store_of(workspace).with_name("branches.git"), "show", "helix/ada:c.txt") == "new"
    )


@pytest.mark.parametrize("work", [NESTED, SUBMODULE], ids=["nested", "submodule"])
def test_a_repository_within_it_is_kept(seat, here, work):
    ada = seat("ada")
    ada.sh(work)
    trio.run(clearing.clear, here, ada.worktree)
    assert git(ada.files / "lib", "log", "--format=%s") == "Lib"
