"""From a council to a pushed change and back, with the vendors' real programs."""

import json

import pytest

from tests.support import council
from tests.support.crew import (
    FIX_HOLD,
    NODE,
    PYTHON,
    Crew,
    at_rest,
    cleared,
    open_project,
    statuses,
)
from tests.support.helix import VENDORS, eventually
from tests.support.model.script import Hold
from tests.support.repositories import git
from tests.support.talk import open_team

SEATS = {vendor: {"account": vendor, "tools": "auto"} for vendor in VENDORS}
STEPS = [
    {"id": "tax", "title": "Add tax", "checks": ["There is a rate"]},
    {"id": "notes", "title": "write notes.txt", "checks": ["It exists"]},
    {"id": "use", "title": "Use it", "depends_on": ["tax"], "checks": ["The rate is listed"]},
]


def planning(view):
    if view.version and not view.has_draft:
        return view.propose(json.dumps({"steps": STEPS}))
    return council.agreeable(view)


@pytest.mark.timeout(400)
@pytest.mark.parametrize(
    ("files", "tax", "chat", "engineer"),
    [
        pytest.param(PYTHON, "tax.py", "mattermost", "claude", id="python"),
        pytest.param(NODE, "tax.js", "built-in", "codex", id="node", marks=pytest.mark.exhaustive),
        pytest.param(
            NODE, "tax.js", "mattermost", "gemini", id="gemini", marks=pytest.mark.exhaustive
        ),
    ],
)
def test_council_plan_orders_hold_fix_ship_merge_push_why_undo(
    tmp_path, files, tax, chat, engineer
):
    with open_team(tmp_path, SEATS, chat=chat) as team:
        team.name_operators("alice")
        helix, crew = team.helix, Crew(team)
        source, room = open_project(team, "shop", files)
        first = git(source, "rev-parse", "trunk")
        council.seat_council(team, council.follower, claude=planning)
        opening = council.convene(team, "claude", "codex", channel=room)
        number = council.ended(team, opening)["id"]
        assert "has not agreed on a plan" in helix.refusal("order", "start", "--council", number)
        team.say("@claude council plan", opening)
        council.ended(team, opening, "plan")

        crew.commands |= {
            "Add tax": f"echo 'TODO = 0' > {tax}",
            FIX_HOLD: f"echo 'RATE = 20' > {tax}",
            "Use it": f"cp {tax} rates.txt",
        }
        hold = Hold(None)

        def wait_for_the_other(duty):
            if duty.step == "Add tax" and not duty.results:
                hold.then = crew.engineer(duty)
                return hold
            return None

        crew.instead["engineer"] = wait_for_the_other
        cast = "--engineer", engineer, *(("--reviewer", "gemini") if engineer == "codex" else ())
        started = helix.cli("order", "start", "--council", number, *cast, "--json")
        assert "started already" in helix.refusal("order", "start", "--council", number)
        taxed, noted, used = (order["id"] for order in started)
        assert hold.reached.wait(120)
        assert at_rest(team, noted)["state"] == "ready"
        assert helix.call("order.show", order=used)["state"] == "waiting"
        hold.released.set()

        for order in (at_rest(team, each) for each in (taxed, noted, used)):
            assert (order["state"], order["trial"]["passed"]) == ("ready", True)
            assert set(statuses(order).values()) == {"done", "ship"}
            assert order["phases"][4]["by"] != engineer
        events = helix.call("order.events", order=taxed)
        assert [event["ship"] for event in events if event["event"] == "judged"] == [False, True]
        assert "planner" not in {duty.phase for duty in crew.duties}

        assert f"builds on order {taxed}" in helix.refusal("order", "merge", used)
        for each in (taxed, noted, used):
            helix.cli("order", "merge", each)
        assert git(source, "rev-parse", "trunk") == first
        asked = team.say(f"@claude order push {used}", channel=room)
        eventually(lambda: "Pushed" in team.notice(asked, "chore"))
        assert git(source, "show", "trunk:rates.txt") == "RATE = 20"

        for left in cleared(team, "shop", taxed).values():
            assert {name.rpartition(".")[2] for name in left} == {"jsonl"}
        why = helix.cli("why", f"{tax}:1", "--project", "shop")
        assert all(words in why for words in ("Add tax", FIX_HOLD, engineer, "TODO = 0"))
        helix.cli("order", "undo", noted)
        helix.cli("order", "push", noted)
        left = git(source, "diff", "--name-only", first, "trunk")
        assert left.split() == ["rates.txt", tax]
