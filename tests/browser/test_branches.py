"""Reading, merging and pushing seats' branches, in Chromium, with real repositories."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.test_tree import HOSTILE, confirm, manage, plant
from tests.support.model.script import Run
from tests.support.talk import open_team

MAIN = "<img/src=x>"  # git allows it


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": "local", "tools": "auto"} for name in ("helix", "ada")}
    with open_team(tmp_path_factory.mktemp("branches"), seats, chat="built-in") as team:
        yield team


@pytest.fixture
def git(team, tmp_path):
    """Runs git in a repository of one commit."""

    def git(*words):
        argv = ["git", "-c", "user.name=Alice", "-c", "user.email=alice@example.com", *words]
        return subprocess.check_output(argv, cwd=tmp_path, env=team.helix.env, text=True)

    git("init", "--initial-branch", MAIN)
    (tmp_path / "price.py").write_text("# Prices\nTAX = 19\n")
    (tmp_path / "old name").write_text("the same\n")
    git("add", ".")
    git("commit", "--message", "Begin")
    return git


@pytest.fixture
def room(team):
    return team.room("helix", "ada")


@pytest.fixture
def project(team, git, room, tmp_path):
    return plant(team, room, source=str(tmp_path))


def work(team, room, seat, command):
    team.answer(team.ask(f"@{seat}", Run(command), channel=room))
    return f"helix/{seat}-{room.name}"


def file(visitor, name):
    return visitor.page.get_by_role("group", name=name, exact=True)


@pytest.mark.exhaustive
def test_what_was_read_is_merged_and_pushed_and_a_conflict_is_told(visit, team, git, room, project):
    first = work(team, room, "ada", "sed -i s/19/20/ price.py")
    second = work(team, room, "helix", "sed -i s/19/7/ price.py")
    me = visit()
    manage(me, project)
    me.click(first)
    expect(file(me, "price.py").get_by_role("deletion")).to_contain_text("TAX = 19")
    expect(file(me, "price.py").get_by_role("insertion")).to_contain_text("TAX = 20")

    work(team, room, "ada", "sed -i s/20/21/ price.py")
    with me.failing_requests():
        me.click("Merge")
        me.click("Merge", me.dialog)
        expect(me.dialog.get_by_role("alert")).to_contain_text("nothing was merged")
    confirm(me, "Cancel")
    me.click("Refresh")
    expect(me.page.get_by_role("insertion")).to_contain_text("TAX = 21")
    me.click("Merge")
    confirm(me, "Merge")
    expect(me.page.get_by_role("status")).to_contain_text(f"Merged into {MAIN}")

    manage(me, project)
    me.click("Push")
    expect(me.dialog).to_contain_text(MAIN)
    assert "TAX = 19" in git("show", "HEAD:price.py")
    confirm(me, "Push")
    assert "TAX = 21" in git("show", "HEAD:price.py")

    me.click(second)
    with me.failing_requests():
        me.click("Merge")
        me.click("Merge", me.dialog)
        expect(me.dialog.get_by_role("alert")).to_contain_text("conflict")
    expect(me.dialog.get_by_role("alert")).to_contain_text("price.py")
    expect(me.page.locator("img[src=x]")).to_have_count(0)


def test_a_patch_stays_text_whatever_it_holds_and_a_long_one_comes_in_parts(
    visit, team, room, project
):
    forged = r"x\rdiff --git a/forged b/forged\n++ b/forged\n\342\200\256\n"
    commands = [
        f"echo '{HOSTILE}' > '{HOSTILE}'",
        f"printf '{forged}' > 'a bé.txt'",
        r"printf '\0' > blob; mv 'old name' 'new name'; seq 3000 > zz-long",
    ]
    me, branch = visit(), work(team, room, "ada", "; ".join(commands))
    manage(me, project)
    me.click(branch)
    expect(me.region(branch)).to_contain_text("5 files changed+3004")
    expect(file(me, HOSTILE).get_by_role("insertion")).to_have_text(HOSTILE)
    expect(me.page.locator("img[src=x]")).to_have_count(0)
    expect(file(me, "a bé.txt").locator("ins")).to_have_text(
        ["x<U+000D>diff --git a/forged b/forged", "++ b/forged", "<U+202E>"]
    )
    expect(file(me, "blob")).to_contain_text("binary")
    expect(file(me, "new name")).to_contain_text("was old name")

    lines = file(me, "zz-long").locator("ins")
    expect(lines).to_have_count(999)
    for left in (2001, 1001):
        me.click(f"Show more ({left} lines left)")
    expect(lines.last).to_have_text("3000")
    expect(lines.last.locator("..")).to_have_attribute("data-after", "3000")
