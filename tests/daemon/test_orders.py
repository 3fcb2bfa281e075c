"""Work orders, with local seats."""

import json
import re
from contextlib import suppress
from types import SimpleNamespace

import pytest

from helix_actors.errors import HelixError
from tests.support import council
from tests.support.crew import (
    APPROACH,
    FIX_HOLD,
    FIX_TESTS,
    Crew,
    at_rest,
    cleared,
    main_of,
    open_project,
    records,
    start,
    statuses,
    store_of,
    until,
)
from tests.support.helix import eventually
from tests.support.model.script import Fail, Hold, Run, Say, Use
from tests.support.repositories import commit, git
from tests.support.sshd import HOST, open_sshd
from tests.support.talk import open_team

SEATS = {
    "ada": {"account": "local", "tools": "auto", "model": "one"},
    "bo": {"account": "local", "tools": "auto", "model": "one"},
    "cy": {"account": "local", "tools": "none", "model": "another"},
}
CODE = {
    "analyzer": ("helix_actors.work.analyzer", "analyze"),
    "security": ("helix_actors.work.security", "audit"),
    "performance": ("helix_actors.work.performance", "audit"),
}
TOKEN = "ghp_" + "q7Lw2Zr9XbT4nVc8Kd3Hs6Jm1Pf5Ya0GuE2x"
PLANT = rf"""printf 'import os\nHUB = "{TOKEN}"\n' > hub.py
printf 'import os\n\ndef look(name):\n    os.system("ls " + name)\n' > look.py"""
PLANTED = ["hub.py:2", "look.py:4"]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with open_team(tmp_path_factory.mktemp("orders"), SEATS, limits={"order_rounds": 1}) as team:
        team.name_operators("alice")
        team.source, team.shop = open_project(team, "shop")
        yield team


@pytest.fixture
def crew(team):
    return Crew(team)


def done(team, request, **options):
    return at_rest(team, start(team, "shop", request, **options))


def flawed(order):
    return sorted(f"{flaw['path']}:{flaw['line']}" for flaw in order["flaws"])


def subjects(team, order):
    span = f"{order['base']}..{order['commit']}"
    return git(store_of(team, "shop"), "log", "--reverse", "--format=%s", span).splitlines()


def test_an_order_from_the_chat_goes_through_seven_phases_and_merges_nothing(team, crew):
    asked = team.say("@ada order start write it's.txt; write b.txt", channel=team.shop)
    number = int(team.notice(asked, "chore").split("Order ")[1].split(",")[0])
    order = at_rest(team, number)

    assert order["state"] == "ready"
    assert statuses(order) == {
        **dict.fromkeys(("planner", "analyzer", "architect", "engineer"), "done"),
        "reviewer": "ship",
        "security": "done",
        "performance": "done",
    }
    assert [phase["by"] for phase in order["phases"] if phase["by"]] == ["ada", "ada", "ada", "cy"]
    assert order["trial"]["passed"]
    assert subjects(team, order) == ["write it's.txt", "write b.txt"]
    assert order["base"] == main_of(team, "shop") == git(team.source, "rev-parse", "trunk")
    assert [text.split("\n")[0].split(":**")[0].strip("*# ") for text in records(team, order)] == [
        *(f"Work order {number}, for alice", "Planner", "Repository Analyzer", "Architect"),
        *("Engineer", "Engineer", "Engineer", "Reviewer", "Security Auditor"),
        *("Performance Auditor", f"Order {number} is ready, at `{order['commit'][:12]}`"),
    ]
    assert APPROACH in crew.duties[-1].message
    (node,) = [each for each in team.helix.call("workspace.list") if each["name"] == order["name"]]
    assert [channel["id"] for channel in node["channels"]] == [order["channel"]]

    lines = team.helix.run("order", "watch", number, "--json").stdout.splitlines()
    events = list(map(json.loads, lines))
    assert [event["number"] for event in events] == list(range(1, len(events) + 1))
    assert (events[0]["event"], events[-1]["state"]) == ("opened", "ready")
    assert "+it's.txt" in team.helix.cli("order", "diff", number)
    assert "Reviewer" in team.helix.cli("order", "show", number)


def test_only_an_operator_gives_orders_and_another_room_knows_nothing_of_them(team, crew):
    sam, number = team.site.person("sam"), done(team, "write c.txt")["id"]
    team.site.add(team.shop, "sam")
    for words in ("start write d.txt", f"merge {number}", f"push {number}", f"stop {number}"):
        asked = team.say(f"@ada order {words}", channel=team.shop, by=sam)
        assert "operator" in team.answers(asked, topic="")[0]["message"]
    assert "there is no order" in team.notice(team.say(f"@ada order show {number}"), "chore")
    assert "No orders" in team.notice(team.say("@ada order list"), "chore")

    asked = team.say("@ada order start --room private write d.txt", channel=team.shop)
    assert "leave out `--room`" in team.notice(asked, "chore")
    open_project(team, "other")
    team.helix.call("order.stop", order=start(team, "other", "write later.txt"))
    asked = team.say("@ada order list --limit 1", channel=team.shop)
    assert "write c.txt" in team.notice(asked, "chore")


@pytest.mark.exhaustive
def test_failing_tests_and_holds_go_back_a_bounded_number_of_times(team, crew):
    crew.commands |= {"break it": "echo 'def total(_): return 0' > till.py", FIX_TESTS: "true"}
    order = done(team, "break it")
    assert (order["state"], statuses(order)["reviewer"]) == ("failed", "waiting")
    assert "AssertionError" in crew.duties[-1].message
    assert crew.begun(order["id"])["engineer"] == 2
    with pytest.raises(HelixError, match="is failed"):
        team.helix.call("order.merge", order=order["id"], commit=order["commit"], anyway=True)

    crew.commands |= {"mend": "git checkout trunk -- till.py; echo TODO > e.txt"}
    crew.commands[FIX_HOLD] = "echo 'TODO later' > e.txt"
    team.helix.cli("order", "revise", order["id"], "mend")
    order = at_rest(team, order["id"])
    assert (order["state"], statuses(order)["security"]) == ("held", "done")
    assert crew.begun(order["id"])["reviewer"] == 2
    for action in ("merge", "push"):
        assert "the Reviewer holds it" in team.helix.refusal("order", action, order["id"])
    team.helix.cli("order", "push", order["id"], "--anyway", "--commit", order["commit"][:12])
    assert git(team.source, "rev-parse", order["branch"]) == order["commit"]


@pytest.mark.exhaustive
def test_a_new_commit_voids_the_verdict_and_only_the_reviewed_commit_is_merged(team, crew):
    first = done(team, "write f.txt")
    hold = Hold(Say("No verdict from me."))
    crew.instead["reviewer"] = lambda _: hold
    team.helix.call("order.revise", order=first["id"], request="write g.txt")
    assert hold.reached.wait(60)
    assert "is running" in team.helix.refusal("order", "merge", first["id"])
    hold.released.set()
    second = at_rest(team, first["id"])
    assert statuses(second)["reviewer"] == "not run"
    assert "has not been reviewed" in team.helix.refusal("order", "merge", first["id"])

    stale = {"commit": first["commit"], "verdict": "ship", "reasons": "Fine."}
    crew.instead["reviewer"] = lambda duty: None if duty.results else Use("order_verdict", stale)
    team.helix.call("order.resume", order=first["id"])
    assert statuses(at_rest(team, first["id"]))["reviewer"] == "not run"
    assert f"the commit under review is {second['commit']}" in crew.duties[-1].results[0]

    del crew.instead["reviewer"]
    team.helix.call("order.resume", order=first["id"])
    at_rest(team, first["id"])
    assert "not " + first["commit"] in team.helix.refusal(
        "order", "merge", first["id"], "--commit", first["commit"]
    )
    team.helix.cli("order", "merge", first["id"])
    assert main_of(team, "shop") == second["commit"] != git(team.source, "rev-parse", "trunk")
    with pytest.raises(HelixError, match="look at it again"):
        team.helix.call("order.push", order=first["id"], commit=first["commit"])
    team.helix.cli("order", "push", first["id"])
    assert git(team.source, "rev-parse", "trunk") == second["commit"]


def test_a_planted_secret_an_injection_and_a_failed_install_each_bar_the_release(team, crew):
    crew.commands["plant"] = f"""{PLANT}\necho 'install = "false"' > .helix.toml"""
    order = done(team, "plant")
    assert (order["state"], statuses(order)["security"]) == ("ready", "findings")
    assert (flawed(order), statuses(order)["engineer"]) == (PLANTED, "partly run")
    said = "\n".join(records(team, order))
    assert all(place in said for place in PLANTED)
    assert TOKEN not in said + json.dumps(team.helix.call("order.events", order=order["id"]))
    for action in ("order.merge", "order.push"):
        with pytest.raises(HelixError, match=r"dependencies failed.*Auditor has found something"):
            team.helix.call(action, order=order["id"])


def test_an_order_of_a_plan_waits_for_one_that_failed_and_never_takes_it_out(team, crew):
    steps = [
        {"id": "a", "title": "plant", "checks": ["It is there"]},
        {"id": "b", "title": "write use.txt", "depends_on": ["a"], "checks": ["It is there"]},
    ]

    def planning(view):
        if view.version and not view.has_draft:
            return view.propose(json.dumps({"steps": steps}))
        return council.agreeable(view)

    council.seat_council(team, council.follower, ada=planning)
    opening = council.convene(team, "ada", "bo", channel=team.shop)
    number, call = council.ended(team, opening)["id"], team.helix.call
    team.say("@ada council plan", opening)
    council.ended(team, opening, "plan")
    crew.instead["engineer"] = lambda _: Fail("bad_request")
    first, second = (order["id"] for order in call("order.start", council=number))
    assert at_rest(team, first)["state"] == "failed"
    call("order.stop", order=second)
    assert call("order.revise", order=second, request="write more.txt")["state"] == "waiting"

    crew.instead, crew.commands["plant"] = {}, PLANT
    call("order.resume", order=first)
    assert (at_rest(team, second)["doubts"], crew.begun(second)["engineer"]) == ([], 2)
    with pytest.raises(HelixError, match=f"builds on order {first}; merge or push that first"):
        call("order.push", order=second)
    call("order.push", order=first, anyway=True, commit=at_rest(team, first)["commit"])
    assert call("order.push", order=second)["pushed"]["branch"] == f"helix/order/{second}"


@pytest.mark.exhaustive
def test_it_is_tested_and_audited_on_another_host(team, crew, tmp_path):
    crew.commands["plant"] = PLANT
    with open_sshd(tmp_path, team.helix):
        open_project(team, "afar", host=HOST)
        order = at_rest(team, start(team, "afar", "plant"))
        team.helix.call("workspace.close", name="afar")
    assert (order["trial"]["passed"], flawed(order)) == (True, PLANTED)


@pytest.mark.exhaustive
def test_a_seat_that_must_ask_does_so_in_the_orders_channel(team, crew):
    crew.instead["architect"] = lambda duty: Say(APPROACH) if duty.results else Run("ls")
    team.configure("bo", tools="ask")
    try:
        number = start(team, "shop", "write asked.txt", seats={"engineer": "bo"})
        channel = SimpleNamespace(id=until(team, number, lambda order: order["channel"])["channel"])

        def codes():
            return re.findall(r"`allow (\w+)`", "".join(p["message"] for p in team.said(channel)))

        answered = set()
        for _ in ("architect", "engineer"):
            (code,) = eventually(lambda: set(codes()) - answered)
            team.say(f"allow {code}", channel=channel)
            answered.add(code)
        order = at_rest(team, number)
    finally:
        team.configure("bo", tools="auto")
    assert (order["phases"][2]["summary"], subjects(team, order)) == (APPROACH, ["write asked.txt"])


def test_a_step_is_one_commit_only_the_engineers_files_count_and_none_is_lost(team, crew):
    crew.commands["twice"] = (
        "for n in 1 2; do echo $n > h$n; git add -A; git commit -m $n; done; echo 3 > h3"
    )
    crew.instead["architect"] = lambda duty: Say(APPROACH) if duty.results else Run("echo > stray")
    crew.instead["planner"] = lambda duty: [
        Run("echo > aside; git stash -u"),
        crew.planner(duty),
        None,
    ][len(duty.results)]
    order = done(team, "twice")
    assert subjects(team, order) == ["twice"]
    changed = git(store_of(team, "shop"), "diff", "--name-only", order["base"], order["commit"])
    assert changed.split() == ["h1", "h2", "h3"]

    team.helix.call("order.merge", order=order["id"])
    left, store = cleared(team, "shop", order["id"]), store_of(team, "shop")
    assert "work/.git/refs/stash" in left.pop("planner")
    assert [[name.endswith(".jsonl") for name in each] for each in left.values()] == [[True]] * 3
    assert git(store, "rev-parse", order["branch"]) == order["commit"]
    assert (
        git(store, "diff", "--name-only", order["base"], f"{order['branch']}-architect") == "stray"
    )
    assert team.helix.call("why", place="h3:1", project="shop")["edits"][0]["order"] == order["id"]
    assert team.helix.call("order.undo", order=order["id"])["changed"]


def test_a_conflict_changes_nothing_and_the_engineer_can_resolve_it(team, crew):
    crew.commands |= {
        "mine": "echo mine > both.txt",
        "join": "git merge trunk; echo both > both.txt; git commit -am x",
    }
    order = done(team, "mine")
    git(work := team.source.with_name("work"), "pull", team.source, "trunk")
    commit(work, {"both.txt": "theirs\n", "only-theirs.txt": "theirs\n"})
    git(work, "push", team.source, "trunk")
    main = team.helix.call("workspace.fetch", name="shop")["commit"]
    assert "conflict in both.txt" in team.helix.refusal("order", "merge", order["id"])
    assert main_of(team, "shop") == main

    team.helix.call("order.revise", order=order["id"], request="join")
    assert at_rest(team, order["id"])["state"] == "ready"
    for node in ("shop", order["name"]):
        team.helix.call("workspace.archive", name=node)
        assert "only-theirs" not in team.helix.call("order.diff", order=order["id"])["patch"]
        for action in ("order.merge", "order.push", "order.undo"):
            with pytest.raises(HelixError, match="is archived; restore it"):
                team.helix.call(action, order=order["id"])
        if node == "shop":
            with pytest.raises(HelixError, match="`shop` is archived"):
                team.helix.call("workspace.push", name="shop")
        team.helix.call("workspace.restore", name=node)
    team.helix.call("order.merge", order=order["id"])
    assert git(store_of(team, "shop"), "show", f"{main_of(team, 'shop')}:both.txt") == "both"


@pytest.mark.parametrize("phase", ["planner", "architect", "reviewer", *CODE])
@pytest.mark.sweep(4)
def test_an_optional_phase_that_breaks_is_shown_as_not_run(team, crew, phase):
    if phase in CODE:
        module, name = CODE[phase]
        team.helix.call(
            "test.die_at", module=module, name=name, when="before", skip=0, lethal=False
        )
    crew.instead[phase] = lambda _: Fail("bad_request")
    order = done(team, f"write {phase}.txt")
    assert order["state"] == "ready"
    assert [name for name, status in statuses(order).items() if status == "not run"] == [phase]
    assert "Not run: " in records(team, order)[-1]
    assert subjects(team, order) == [f"write {phase}.txt"]


def test_an_engineer_that_fails_or_does_nothing_fails_the_order(team, crew):
    crew.commands["idle"] = "true"
    assert done(team, "idle")["reason"] == "the Engineer changed nothing"
    crew.instead["engineer"] = lambda _: Fail("bad_request")
    order = done(team, "write i.txt")
    assert (order["state"], statuses(order)["engineer"]) == ("failed", "failed")
    del crew.instead["engineer"]
    team.helix.call("order.resume", order=order["id"])
    assert at_rest(team, order["id"])["state"] == "ready"


def test_a_stop_ends_the_turn_and_keeps_the_work(team, crew):
    crew.commands["slow"] = "test -e begun.txt || { echo 1 > begun.txt; sleep 600; }"
    number = start(team, "shop", "slow")
    eventually(lambda: list(team.helix.home.workspaces.glob("*/conversations/*/work/begun.txt")))
    assert "under way" in team.helix.refusal("workspace", "archive", "shop")
    assert "is stopped" in team.helix.cli("order", "stop", number)
    eventually(lambda: not team.helix.running("sleep"))
    team.helix.cli("order", "resume", number)
    order = at_rest(team, number)
    assert "+1" in team.helix.call("order.diff", order=number)["patch"]
    assert "stays with it" in team.helix.refusal("workspace", "detach", order["room"])


@pytest.mark.exhaustive
def test_it_can_be_stopped_and_resumed_in_each_phase(team, crew):
    number, stopped = start(team, "shop", "write l.txt; write m.txt"), set()

    def is_ready(order):
        now = [phase["name"] for phase in order["phases"] if phase["status"] == "running"]
        if (place := (*now, order["commit"])) not in stopped:
            stopped.add(place)
            with suppress(HelixError):  # it may just have ended
                team.helix.call("order.stop", order=number)
                team.helix.call("order.resume", order=number)
            return False
        return order["state"] not in ("waiting", "running")

    order = until(team, number, is_ready)
    assert set(statuses(order).values()) == {"done", "ship"}
    assert subjects(team, order) == ["write l.txt", "write m.txt"]


def test_its_turns_draw_on_the_budget_of_whoever_started_it(team, crew):
    team.configure(budgets={"few": {"per": "day", "turns": 2, "each": "room"}})
    try:
        order = done(team, "write j.txt")
    finally:
        team.configure(budgets={})
    assert (order["state"], crew.begun(order["id"])["engineer"]) == ("failed", 0)
    assert "few" in order["reason"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"request": " "}, "at least 1 character"),
        ({"request": "x" * 16_001}, "at most 16000"),
        ({}, "give either a request"),
        ({"council": 9}, "there is no council 9"),
        ({"request": "x", "project": "shoop"}, "did you mean `shop`"),
        ({"request": "x", "seats": {"engineer": "@Cy"}}, "`cy` cannot edit files"),
        ({"request": "x", "seats": {"reviewer": "di"}}, "`di` is not in that room"),
    ],
)
def test_a_wrong_start_names_its_cause(team, arguments, cause):
    with pytest.raises(HelixError, match=cause):
        team.helix.call("order.start", **{"project": "shop", **arguments})


def test_a_seat_that_never_finishes_an_optional_phase_is_not_waited_for(team, crew):
    team.configure(limits={"phase_minutes": 0.02, "order_rounds": 1})
    team.helix.call("seat.stop", seat="cy")
    try:
        number = start(team, "shop", "write k.txt")
        order = until(team, number, lambda order: order["state"] == "ready")
    finally:
        team.helix.call("seat.start", seat="cy")
        team.configure(limits={"order_rounds": 1})
    assert "cy did not finish within" in order["phases"][4]["summary"]
