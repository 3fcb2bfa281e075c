"""Budgets, through the real daemon. Each test's are limited to a person or a room of its own."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.helix import Helix, eventually
from tests.support.model.script import Fail, Hold, Say
from tests.support.spending import counted, drawn, set_budgets, spent
from tests.support.talk import open_team

SEATS = {
    "ada": {"account": "local"},
    "bea": {"account": ["local", "spare"]},
    "claude": {"account": "claude"},
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with open_team(
        tmp_path_factory.mktemp("budgets"), {"ada": SEATS["ada"]}, chat="built-in"
    ) as team:
        team.helix.config["seats"] = SEATS
        team.helix.add_account("spare", "local", "a-spare-made-up-key")
        team.helix.call("reload")
        yield team


def turn_of(team, question):
    return team.helix.trace(question)["turns"][0]


@pytest.mark.parametrize("limit", [{"turns": 10}, {"tokens": 1100, "reserve": 110}], ids=str)
@pytest.mark.sweep(2)
def test_100_concurrent_turns_against_a_budget_for_10_start_10(team, limit):
    helix, bob, released = team.helix, team.site.person(), threading.Event()
    rooms = [team.site.channel(bob, "ada") for _ in range(100)]
    set_budgets(helix, ten={"person": bob.name, **limit})
    helix.call("seat.stop", seat="ada")  # so that all are waiting when it starts
    hold = Hold(Say("done"), released=released)
    with ThreadPoolExecutor(8) as pool:
        questions = list(pool.map(lambda r: team.ask("@ada", hold, channel=r, by=bob), rooms))
    helix.until(lambda now: now["seats"]["ada"]["mailbox"] == 100)
    helix.call("seat.start", seat="ada")
    helix.until(lambda now: now["seats"]["ada"]["mailbox"] <= 10)
    eventually(lambda: sum(len(team.requests(q)) for q in questions) >= 10)
    amount = limit.get("tokens", 10)
    assert drawn(helix) == [(0, amount)]

    released.set()
    helix.quiet()
    started = [question for question in questions if team.requests(question)]
    assert [team.answer(question)["message"] for question in started] == ["done"] * 10
    told = [team.notice(q, "failed") for q in questions if q not in started]
    assert len(told) == 90
    assert all(f"`ten` allows {amount:,}" in text and "`@ada retry`" in text for text in told)
    assert drawn(helix) == [(amount, 0)]


def test_a_new_budget_counts_what_was_spent_and_a_refused_message_can_be_retried(team):
    helix, room = team.helix, team.room("ada")
    team.answer(team.ask("@ada", channel=room))
    set_budgets(helix, small={"room": room.name, "turns": 1})
    first, second = (team.ask("@ada", channel=room) for _ in range(2))
    for refused in (first, second):
        assert "`small` allows 1 turn a month (1 used). It renews" in team.notice(refused, "failed")
    team.alice.post(room, "@ada retry")
    team.notice(second, "failed-1")
    team.answer(team.ask("@ada"))

    set_budgets(helix, small={"room": room.name, "turns": 2})
    team.alice.post(room, "@ada retry")
    team.answer(second)
    row = helix.cli("usage").splitlines()[-1].split()
    assert row[:-1] == ["small", "-", "2", "turns/month", "2", "0", "spent"]


def test_each_person_has_their_own_and_a_refusal_takes_nothing_from_another_budget(team):
    helix, bob = team.helix, team.site.person("bob")
    room = team.room("ada", bob)
    here = {"room": room.name}
    set_budgets(helix, all={**here, "turns": 2}, own={**here, "turns": 1, "each": "person"})
    team.answer(team.ask("@ada", channel=room))
    assert "for each person" in team.notice(team.ask("@ada", channel=room), "failed")
    team.answer(team.ask("@ada", channel=room, by=bob))
    shares = [(gauge["share"], gauge["used"]) for gauge in helix.call("usage")["budgets"]]
    assert shares == [(None, 2), ("alice", 1), ("bob", 1)]


def test_last_months_spending_is_forgotten(team):
    helix, bob = team.helix, team.site.person()
    room = team.room("ada", bob)
    set_budgets(helix, one={"person": bob.name, "turns": 1})
    team.answer(team.ask("@ada", channel=room, by=bob))
    helix.sql(
        "update usage set day = date_trunc('month', day)::date - 1 where person = $1", bob.name
    )
    team.answer(team.ask("@ada", channel=room, by=bob))


def test_no_terminal_opens_for_a_refused_turn(team):
    helix, room = team.helix, team.room("ada", "claude")
    set_budgets(helix, one={"room": room.name, "turns": 1})
    team.answer(team.ask("@ada", channel=room))
    team.notice(team.ask("@claude", channel=room), "failed")
    assert not list(helix.home.conversations.glob("*/profile-*/.claude*"))


def test_a_stopped_turn_frees_its_tokens_and_counts_once_when_retried(team):
    helix, room = team.helix, team.room("ada")
    set_budgets(helix, one={"room": room.name, "turns": 1, "tokens": 500, "reserve": 400})
    question, _ = team.under_way("ada", channel=room)
    assert drawn(helix) == [(0, 1), (0, 400)]
    helix.call("turn.stop", turn=turn_of(team, question)["id"])
    counted(helix)
    assert drawn(helix) == [(1, 0), (0, 0)]
    team.alice.post(room, "@ada retry")
    team.answer(question)
    assert drawn(helix) == [(1, 0), (110, 0)]


def test_a_turn_that_waits_to_begin_holds_its_place_until_its_message_is_deleted(team):
    helix = team.helix
    helix.config["seats"]["eve"] = {"account": "broken"}
    helix.config["accounts"]["broken"] = {"provider": "claude", "api_key_file": "claude.key"}
    helix.config["accounts"]["broken"]["command"] = "/usr/bin/false"
    set_budgets(helix, one={"seat": "eve", "turns": 1})
    question = team.ask("@eve", channel=team.room("eve"))
    eventually(lambda: drawn(helix) == [(0, 1)])
    team.alice.delete(question)
    eventually(lambda: drawn(helix) == [(0, 0)])


def test_a_turn_that_has_begun_goes_on_under_an_account_whose_budget_is_spent(team):
    helix, room = team.helix, team.room("bea")
    set_budgets(helix, spare={"account": "spare", "tokens": 100}, all={"seat": "bea", "turns": 9})
    helix.call("seat.switch", seat="bea", account="spare")
    team.answer(team.ask("@bea", channel=room))
    helix.call("seat.switch", seat="bea", account="local")
    team.answer(team.ask("@bea", Fail("quota"), channel=room))
    assert drawn(helix) == [(220, 0), (2, 0)]
    assert "`spare`" in team.notice(team.ask("@bea", channel=room), "failed")


def test_a_crash_and_a_restore_neither_refuse_a_running_turn_nor_count_it_twice(team, tmp_path):
    helix, room = team.helix, team.room("ada")
    set_budgets(helix, one={"room": room.name, "turns": 1, "tokens": 500, "reserve": 400})
    question, _ = team.under_way("ada", channel=room)
    helix.cli("backup", tmp_path / "backup")
    helix.kill()
    helix.up()
    team.answer(question)
    assert drawn(helix) == [(1, 0), (110, 0)]

    with Helix(tmp_path, None, team.model) as restored:
        restored.config = helix.config
        restored.add_account("spare", "local", "a-spare-made-up-key")
        restored.cli("restore", tmp_path / "backup")
        restored.up()
        eventually(lambda: spent(restored, "room", room.name)[1])
        restored.quiet()
        assert drawn(restored) == [(1, 0), (110, 0)]
        assert restored.call("usage")["total"] == helix.call("usage")["total"]
