"""The daemon is killed in each phase of a work order."""

import json
import subprocess
from contextlib import suppress

import pytest

from helix_actors.errors import HelixError
from tests.support.crew import (
    Crew,
    at_rest,
    cleared,
    main_of,
    open_project,
    records,
    start,
    store_of,
)
from tests.support.helix import PROJECT, Helix
from tests.support.model.script import Hold, Run, Say
from tests.support.repositories import git
from tests.support.talk import open_team

SEATS = {name: {"account": "local", "tools": "auto"} for name in ("ada", "bo")}
ENTRY = "helix_actors.work.record", "enter"
IN_EACH_PHASE = [
    ("helix_actors.chat.mattermost.client", "Mattermost.branch_off", "after", ""),
    (*ENTRY, "after", "Planned("),
    (*ENTRY, "before", "Analyzed("),
    (*ENTRY, "before", "Designed("),
    ("helix_actors.work.commits", "seal", "after", ""),
    (*ENTRY, "before", "Judged("),
    ("helix_actors.work.security", "audit", "after", ""),
    ("helix_actors.work.performance", "audit", "before", ""),
]
KINDS = ("Housed", "Began", "Cued", "Planned", "Analyzed", "Designed", "Committed", "Tried")
ELSEWHERE = [
    *(
        (*ENTRY, when, f"{kind}(")
        for kind in (*KINDS, "Judged", "Rested", "Audited", "Finished")
        for when in ("before", "after")
    ),
    ("helix_actors.chat.mattermost.client", "Mattermost.send", "after", "Work order"),
    ("helix_actors.workspaces.checkout", "Checkout.lay_out", "after", ""),
    ("helix_actors.workspaces.checkout", "Checkout.adopt", "before", ""),
    ("helix_actors.machines.folders", "run_command", "after", ""),
]
POINTS = [
    *IN_EACH_PHASE,
    *(pytest.param(*p, marks=pytest.mark.exhaustive) for p in ELSEWHERE if p not in IN_EACH_PHASE),
]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with open_team(tmp_path_factory.mktemp("crashes"), SEATS) as team:
        team.name_operators("alice")
        team.source, _ = open_project(team, "shop")
        yield team


@pytest.mark.parametrize(("module", "name", "when", "holding"), POINTS)
@pytest.mark.sweep(5)
def test_it_completes_with_no_step_done_twice_and_main_untouched(team, module, name, when, holding):
    crew, daemon = Crew(team), team.helix.process
    team.helix.call("test.die_at", module=module, name=name, when=when, skip=0, holding=holding)
    number = start(team, "shop", "write a.txt; write b.txt")
    assert daemon.wait(120) == -9
    order = at_rest(team, number)

    assert (order["state"], order["doubts"]) == ("ready", [])
    assert "not run" not in [phase["status"] for phase in order["phases"]]
    log = git(store_of(team, "shop"), "log", "--format=%s", f"{order['base']}..{order['commit']}")
    assert log.splitlines() == ["write b.txt", "write a.txt"]
    turns = """select count(*) from turns join conversations c on c.id = conversation_id
               where order_id = $1"""
    assert team.helix.sql(turns, order["id"]) == [(5,)]
    # A turn that the kill cut short is continued. No other is asked again.
    again = [duty for duty in crew.duties if not duty.results]
    assert len([duty for duty in again if not duty.is_continued]) <= 5 <= len(again)
    assert main_of(team, "shop") == git(team.source, "rev-parse", "trunk") == order["base"]
    said = records(team, order)
    assert len(said) == len(set(said)) == 11
    rooms = [room["name"] for room in team.helix.call("room.list")]
    assert [name for name in rooms if name.startswith(order["room"])] == [order["room"]]


@pytest.mark.exhaustive
def test_a_step_that_ended_after_a_backup_is_not_taken_for_done_once_restored(tmp_path):
    with open_team(tmp_path / "old", SEATS) as team:
        team.name_operators("alice")
        crew, hold = Crew(team), Hold(Run("echo b > b.txt"))
        open_project(team, "shop")
        crew.instead["engineer"] = lambda duty: None if duty.results else hold
        number = start(team, "shop", "write b.txt")
        assert hold.reached.wait(60)
        team.helix.cli("backup", tmp_path / "backup")
        hold.released.set()
        records(team, at_rest(team, number))
        team.helix.stop()
        crew.instead = {}
        with Helix(tmp_path / "new", team.site, team.model, SEATS) as team.helix:
            team.helix.cli("restore", tmp_path / "backup")
            team.helix.init(team.channel)
            team.helix.up()
            order = at_rest(team, number)
            assert "after the backup" in order["reason"]
            assert order["reason"] in records(team, order)[-1]
            team.helix.call("order.resume", order=number)
            order = at_rest(team, number)
            assert "+b.txt" in team.helix.call("order.diff", order=number)["patch"]
            assert f"is ready, at `{order['commit'][:12]}`" in records(team, order)[-1]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("helix_actors.work.clearing", "clear"),
        ("helix_actors.work.clearing", "discard"),
        ("helix_actors.store.worklog", "note_cleared"),
    ],
)
def test_worktrees_that_a_crash_left_are_removed_at_the_next_start(team, module, name):
    Crew(team)
    open_project(team, project := name.replace("_", "-"))
    order, daemon = at_rest(team, start(team, project, "write a.txt")), team.helix.process
    team.helix.call("test.die_at", module=module, name=name, when="before", skip=0)
    with suppress(HelixError):  # it may die before it answers
        team.helix.call("order.merge", order=order["id"])
    assert daemon.wait(120) == -9
    assert at_rest(team, order["id"])["state"] == "merged"
    assert [len(left) for left in cleared(team, project, order["id"]).values()] == [1] * 4
    assert git(store_of(team, project), "rev-parse", order["branch"]) == order["commit"]


def test_a_watch_outlasts_the_daemon(team):
    crew, hold = Crew(team), Hold(Say("Simply."))
    crew.instead["architect"] = lambda _: hold
    argv = team.helix.argv("order", "watch", start(team, "shop", "write c.txt"), "--json")
    with subprocess.Popen(argv, env=team.helix.env, cwd=PROJECT, stdout=subprocess.PIPE) as watch:
        first = watch.stdout.readline()
        assert hold.reached.wait(60)
        team.helix.kill()
        hold.released.set()
        team.helix.up()
        events = [json.loads(line) for line in (first, *watch.stdout)]
    assert [event["number"] for event in events] == list(range(1, len(events) + 1))
    assert (watch.returncode, events[-1]["state"]) == (0, "ready")
