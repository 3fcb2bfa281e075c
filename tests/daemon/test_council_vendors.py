"""Councils of the vendors' real programs."""

import pytest

from tests.support.council import (
    Brake,
    convene,
    debate,
    ended,
    follower,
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


@pytest.mark.sweep(2)
def test_a_debate_and_its_plan(team):
    debate(team, [*VENDORS, "helix"])
    eventually(lambda: not terminals(team))
    assert "actor.crashed" not in team.helix.log


@pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
@pytest.mark.parametrize(("event", "when"), [("Challenged", "after"), ("Proposed", "before")])
@pytest.mark.exhaustive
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


@pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
def test_two_at_once_are_not_promised_the_same_terminals(team):
    for seat in VENDORS:
        team.helix.call("seat.stop", seat=seat)
    with team.helix.frozen():
        openings = [convene(team, "claude", "codex") for _ in range(2)]
    answers = [team.answers(each, topic="(council-status|refused)")[0] for each in openings]
    assert sum("needs 2 terminals" in post["message"] for post in answers) == 1
    team.helix.call("council.cancel", council=team.helix.call("council.list")[-1]["id"])
    for seat in VENDORS:
        team.helix.call("seat.start", seat=seat)


@pytest.mark.parametrize("chat", ["built-in"], indirect=True)
@pytest.mark.exhaustive
def test_each_program_shows_its_model_the_whole_of_a_long_outcome(team):
    lines = [f"line {number:04} of a long report" for number in range(2300)]
    brakes = {vendor: Brake(lambda view: view.use("read")) for vendor in VENDORS}

    def author(view):
        assert all(brake.reached.wait(60) for brake in brakes.values())
        return follower(view) if view.version else view.propose("\n".join(lines))

    def reader(view):
        return follower(view) if view.calls else brakes[view.seat](view)

    views = seat_council(team, reader, helix=author)
    opening = convene(team, *SEATS)
    until(team, opening, lambda council: council["version"])
    for brake in brakes.values():
        brake.release()
    assert ended(team, opening)["phase"] == "agreed"
    unread = {v: sum(line not in views[v][-1].text for line in lines) for v in VENDORS}
    assert unread == dict.fromkeys(VENDORS, 0)
