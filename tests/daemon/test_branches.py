"""Three vendors' seats in one repository, from their first edits to a push and a restore."""

import threading
from functools import partial

import pytest

from helix_actors.errors import HelixError
from tests.support.helix import VENDORS, Helix, eventually
from tests.support.model.script import Run, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.repositories import commit, git, repository
from tests.support.sshd import HOST, open_sshd
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    source = repository(tmp_path_factory.mktemp("source") / "the shop", None)
    git(source, "config", "core.compression", "0")  # so that a mask would find the key in a pack
    commit(source, {"price.txt": "unset\n", "old.env": MADE_UP_KEY})
    return source


@pytest.fixture(scope="module")
def team(tmp_path_factory, source):
    seats = {vendor: {"account": vendor, "tools": "auto"} for vendor in VENDORS}
    seats["ada"] = {"account": "local", "tools": "auto"}
    with open_team(tmp_path_factory.mktemp("branches"), seats, chat="built-in") as team:
        team.name_operators("alice")
        team.helix.call("workspace.create", name="shop", source=f"{source}/")
        yield team


def room_in(team, project, *seats, **options):
    channel = team.room(*seats, **options)
    team.answer(team.ask(f"@{seats[0]}", channel=channel))
    team.helix.call("workspace.attach", name=project, room=channel.id)
    return channel


@pytest.mark.exhaustive
def test_three_vendors_edit_one_file_at_once_and_a_conflict_loses_nothing(team, source):
    helix, room, together = team.helix, room_in(team, "shop", "ada", *VENDORS), threading.Barrier(3)
    before = git(source, "rev-parse", "trunk")

    def edit(request):
        if request.tool_results:
            return Say("Done")
        together.wait(60)
        return Run(f"echo {request.vendor} > price.txt && git commit -am 'Set the price'")

    question = team.ask("@claude @codex @gemini", edit, channel=room)
    team.answers(question, 3)
    listed = {each["seat"]: each for each in helix.call("workspace.branches", name="shop")}
    names = {vendor: listed[vendor]["branch"] for vendor in VENDORS}
    assert len(set(names.values())) == 3
    for vendor in VENDORS:
        assert (listed[vendor]["ahead"], listed[vendor]["files"]) == (1, 1)
        patch = helix.call("workspace.diff", name="shop", seat=vendor)["patch"]
        assert patch.endswith(f"-unset\n+{vendor}\n")
    assert all(f"`{names[r.vendor]}`" in str(r.body) for r in team.requests(question))
    (store,) = helix.home.workspaces.glob("*/repository.git")
    assert git(store, "rev-parse", "trunk") == before

    assert "Merged" in helix.cli("workspace", "merge", "shop", names["claude"])
    merged = git(store, "rev-parse", "trunk")
    assert "conflict in price.txt" in helix.refusal("workspace", "merge", "shop", names["codex"])
    assert (git(store, "rev-parse", "trunk"), git(source, "rev-parse", "trunk")) == (merged, before)
    after = {each["seat"]: each["commit"] for each in helix.call("workspace.branches", name="shop")}
    assert after == {seat: each["commit"] for seat, each in listed.items()}

    resolve = Run("git merge trunk; echo both > price.txt; git commit -am Resolve")
    team.answer(team.ask("@codex", resolve, channel=room))
    helix.call("workspace.merge", name="shop", branch=names["codex"])
    assert "Pushed trunk" in helix.cli("workspace", "push", "shop")
    assert (source / "price.txt").read_text() == "both\n"


@pytest.mark.exhaustive
def test_a_room_is_not_shown_a_private_rooms_branch(team):
    public, private = room_in(team, "shop", "ada"), room_in(team, "shop", "ada", private=True)
    team.answer(team.ask("@ada", Run("echo in-the-open > open.txt"), channel=public))
    team.answer(team.ask("@ada", Run("echo in-secret > secret.txt"), channel=private))

    def told(text, room):
        (post,) = eventually(partial(team.responses, team.say(f"@ada {text}", channel=room), "."))
        return post["message"]

    assert "+in-secret" in told("diff", private)
    assert "+in-the-open" in told("diff", public)
    assert public.name in told("workspace branches", private)
    listing = told("workspace branches", public)
    assert public.name in listing
    assert private.name not in listing
    for verb in ("diff", "merge", "push"):
        assert "no such branch" in told(f"workspace {verb} helix/ada-{private.name}", public)
    assert "Merged" in told(f"workspace merge helix/ada-{public.name}", public)


def test_it_is_the_same_on_another_host(team, tmp_path_factory):
    helix, far_source = team.helix, repository(tmp_path_factory.mktemp("far") / "new", None)
    with open_sshd(tmp_path_factory.mktemp("far"), helix) as far:
        helix.call("workspace.create", name="afar", host=HOST, source=str(far_source))
        room = room_in(team, "afar", "ada")
        team.answer(team.ask("@ada", Run("printf 'caf\\351\\n' > menu.txt"), channel=room))
        found = helix.call("workspace.diff", name="afar")
        assert found["patch"].endswith("+caf\ufffd\n")
        helix.call("workspace.merge", name="afar", branch=found["branch"], commit=found["commit"])
        helix.call("workspace.push", name="afar")
        assert (far_source / "menu.txt").read_bytes() == b"caf\xe9\n"
        assert list(far.state.glob("workspaces/*/repository.git"))
        helix.call("workspace.close", name="afar")


@pytest.mark.exhaustive
def test_a_detached_rooms_work_is_kept_and_restored_in_another_home(team, tmp_path):
    helix, room = team.helix, room_in(team, "shop", "ada")
    work = Run("echo 1 > a.txt; git add .; git commit -m A; cp old.env new.env")
    team.answer(team.ask("@ada", work, channel=room))
    helix.call("workspace.detach", room=room.id)
    found = helix.call("workspace.diff", name="shop", room=room.id)
    assert (found["files"], found["ahead"]) == (2, 2)
    assert "+[redacted]" in found["patch"]
    with pytest.raises(HelixError, match="no such branch"):
        helix.call("workspace.diff", name="shop", branch="helix/nobody")

    helix.cli("backup", tmp_path / "backup.tar.gz")
    helix.stop()
    helix.home.workspaces.rename(tmp_path / "out of reach")
    (tmp_path / "new").mkdir()
    with Helix(tmp_path / "new", None, team.model, {"ada": {"account": "local"}}) as new:
        new.save()
        new.cli("restore", tmp_path / "backup.tar.gz")
        new.up()
        assert new.call("workspace.merge", name="shop", branch=found["branch"])["changed"]
        for store in new.home.workspaces.glob("*/*.git"):
            git(store, "fsck", "--full")
        (store,) = new.home.workspaces.glob("*/repository.git")
        assert git(store, "show", "trunk:a.txt") == "1"
        assert "A" in git(store, "log", "--format=%s").splitlines()
