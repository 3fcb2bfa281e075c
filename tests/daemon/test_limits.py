"""A full mailbox, and a person with too many turns."""

import pytest

from tests.support.helix import eventually
from tests.support.talk import open_team

LIMITS = {"mailbox": 2, "turns_per_person": 3}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"ada": {"account": "local"}}
    with open_team(tmp_path_factory.mktemp("limits"), seats, limits=LIMITS) as team:
        team.bob = team.site.person("bob")
        yield team


@pytest.fixture(autouse=True)
def room(team):
    team.helix.quiet()
    team.channel = team.room("ada", team.bob)


def states(team, questions):
    return [team.helix.trace(question)["turns"][0]["state"] for question in questions]


def told(team, questions):
    eventually(lambda: not team.helix.call("status")["chat"]["unsent"])
    return [len(team.responses(question, "overflow")) for question in questions]


def test_a_flood_gets_one_notice_in_each_place_and_retry_lets_in_what_fits(team):
    first, hold = team.under_way("ada")
    second, *flood = [team.ask("@ada") for _ in range(4)]
    in_thread, bobs = team.ask("@ada", root=first), team.ask("@ada", by=team.bob)
    assert "my mailbox in this room was full" in team.notice(bobs, "overflow")
    refused = [*flood, in_thread]
    assert states(team, [second, *refused]) == ["queued", *["stopped"] * 4]
    assert told(team, refused) == [1, 0, 0, 1]
    assert "left 4 for later" in team.notice(team.say("@ada retry"), "retry-later")

    hold.released.set()
    team.answered_once_in_order([first, second])
    assert "left 2 for later" in team.notice(team.say("@ada retry"), "retry-later")
    team.answered_once_in_order(refused[:2])
    team.say("@ada retry")
    team.answered_once_in_order(refused)
    assert states(team, [bobs]) == ["stopped"]


def test_a_flood_that_lasts_is_told_again_after_a_minute(team):
    _, hold = team.under_way("ada")
    team.ask("@ada")
    team.notice(team.ask("@ada"), "overflow")
    team.helix.sql("update overflows set at = at - interval '61 seconds'")
    team.notice(team.ask("@ada"), "overflow")
    hold.released.set()


def test_a_person_is_limited_over_all_rooms_and_holds_up_nobody_else(team):
    holds = [team.under_way("ada", channel=team.room("ada"))[1] for _ in range(3)]
    extra = team.ask("@ada")
    assert "too many messages waiting" in team.notice(extra, "overflow")
    assert "left 1 for later" in team.notice(team.say("@ada retry"), "retry-later")
    team.answer(team.ask("@ada", by=team.bob))
    for hold in holds:
        hold.released.set()
    team.helix.quiet()
    team.say("@ada retry")
    team.answer(extra)


def test_it_holds_in_a_catch_up_and_a_crash_loses_no_notice(team):
    helix = team.helix
    first, hold = team.under_way("ada")
    second = team.ask("@ada")
    helix.trace(second)
    helix.call(
        "test.die_at", module="helix_actors.store.overflows", name="tell", when="before", skip=0
    )
    untold = team.ask("@ada")
    helix.process.wait(60)
    missed = [team.ask("@ada", by=team.bob) for _ in range(3)]
    helix.up()
    team.notice(missed[0], "overflow")
    assert states(team, [untold, *missed]) == ["stopped"] * 4
    assert told(team, [untold, *missed]) == [1, 1, 0, 0]
    hold.released.set()
    team.answered_once_in_order([first, second])
