"""Councils of the vendors' real programs."""

import pytest

from tests.support.council import (
    Brake,
    convene,
    debate,
    ended,
    resting,
    seat_council,
    until,
)
from tests.support.helix import VENDORS, eventually
from tests.support.talk import open_team

SEATS = {"helix": {"account": "local"}} | {vendor: {"account": vendor} for vendor in VENDORS}


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    directory = tmp_path_factory.mktemp("vendors")
    with open_team(directory, SEATS, chat=chat, limits={"terminals": 4}) as team:
        team.name_operators("alice")
        yield team


@pytest.fixture(autouse=True)
def room(team):
    team.channel = team.room(*SEATS)


def terminals(team):
    return {
        path: node["details"]["room"]
        for path, node in team.helix.tree().items()
        if node["details"].get("terminal")
    }


def test_a_debate_and_its_plan(team):
    debate(team, [*VENDORS, "helix"])
    eventually(lambda: not terminals(team))
    assert "actor.crashed" not in team.helix.log


@pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
@pytest.mark.parametrize(("event", "when"), [("Challenged", "after"), ("Proposed", "before")])
def test_the_same_though_the_daemon_is_killed(team, event, when):
    first = team.helix.process
    where = {"module": "helix_actors.store.minutes", "name": "add", "holding": f"event={event}("}
    team.helix.call("test.die_at", **where, when=when, skip=int(event == "Proposed"))
    debate(team, ["codex", "gemini", "claude", "helix"])
    assert first.returncode == -9


@pytest.mark.parametrize("chat", ["built-in"], indirect=True)
def test_it_keeps_its_terminals_and_leaves_one_for_mentions(team):
    team.configure(limits={"terminals": 3})
    assert "needs 3 terminals at once, and 2" in team.notice(convene(team, *VENDORS), "refused")
    seat_council(team, helix=(brake := Brake()))
    opening = convene(team, "claude", "codex", "helix")
    until(team, opening, resting("claude", "codex"))
    kept = terminals(team)
    for order in (
        convene(team, "gemini", "helix"),
        team.say("@helix council add @gemini", opening),
    ):
        assert "and 0 can be had" in team.notice(order, "refused")
    for seat in ("claude", "codex"):  # the second must take the first's terminal
        team.answer(team.ask(f"@{seat}"))
    assert len(kept) == 2
    assert kept.items() <= terminals(team).items()

    number = until(team, opening, bool)["id"]
    team.helix.call("council.pause", council=number)
    assert team.helix.call("council.resume", council=number)["phase"] == "open"
    brake.release()
    assert ended(team, opening)["phase"] == "agreed"
    team.configure(limits={"terminals": 4})
