"""Whatever keeps a seat from answering, the thread is told."""

import re

import pytest

from tests.support.model.script import Fail, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory, vendor):
    directory = tmp_path_factory.mktemp("silence")
    old_model = {"model": "gpt-5.5"} if vendor == "codex" else {}
    seats = {
        "ada": {"account": vendor},
        "bo": {"account": vendor},
        "cy": {"account": vendor, "role": "UNPREPARED", **old_model},
    }
    with open_team(directory, seats, up=False) as team:
        team.helix.add_account("nobody", vendor, key=None)
        seats["bo"]["account"] = "nobody"
        team.helix.save()
        team.keys = directory / "keys"
        team.helix.up(HELIX_TEST_KEYS=str(team.keys))
        yield team


@pytest.fixture
def deadline(team):
    def set_to(seconds):
        team.helix.config["limits"] = {"delivery_seconds": seconds}
        team.helix.save()
        team.helix.call("reload")

    yield set_to
    set_to(30)


@pytest.mark.sweep(3)
def test_an_api_error(team):
    question = team.ask("@ada", lambda _: Fail("bad_request"))
    assert "the model's API returned an error" in team.notice(question, "failed")
    team.answer(team.ask("@ada"))
    assert team.responses(question, "reply") == []


@pytest.mark.exhaustive
def test_a_prompt_that_never_shows_in_the_transcript(team, deadline):
    team.answer(team.ask("@ada"))
    deadline(3)
    lost, after = team.ask("@ada SWALLOWED"), team.ask("@ada")
    assert "transcript within 3 seconds" in team.notice(lost, "failed")
    deadline(30)
    team.answer(after)
    attempts = team.helix.trace(lost)["turns"][0]["attempts"]
    assert ["may have reached you" in each["prompt"] for each in attempts] == [False, True, True]


@pytest.mark.sweep(3)
def test_a_logged_out_account_keeps_the_message_until_it_is_put_right(team, vendor):
    question = team.ask("@bo")
    assert "helix account login nobody" in team.notice(question, "logged_out")
    assert "helix account login nobody" in team.helix.cli("status")
    team.helix.add_account("nobody", vendor, MADE_UP_KEY)
    team.helix.cli("reload")
    team.answer(question)
    assert len(team.responses(question)) == 2


@pytest.mark.sweep(3)
def test_an_unknown_dialog_gets_no_keys(team, deadline):
    deadline(6)
    team.keys.write_bytes(b"")
    question = team.ask("@cy")
    assert "typing nothing into it" in team.notice(question, "blocked")
    now = team.helix.until(lambda now: re.search("(?i)trust|try new", str(now["seats"]["cy"])))
    assert now["seats"]["cy"]["state"] == "blocked"
    assert b"\r" not in team.keys.read_bytes()
    assert question["tag"].encode() not in team.keys.read_bytes()

    deadline(30)
    del team.helix.config["seats"]["cy"]["role"]
    team.helix.save()
    team.helix.cli("reload")
    team.answer(question)


def test_an_empty_answer(team, monkeypatch):
    # Some programs ask again, in words of their own.
    monkeypatch.setattr(team.model, "decide", lambda _: Say(""))
    assert "I could not answer" in team.notice(team.ask("@ada"), "failed")
