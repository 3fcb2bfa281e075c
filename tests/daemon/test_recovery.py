"""Transcripts that are damaged, lost or rewritten, and accounts that run out."""

import json
import os
import re
import signal

import pytest

from protocols.vendors import VENDORS
from tests.support.helix import eventually
from tests.support.model import claude
from tests.support.model.script import Fail, Run, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team

SPARE_KEY = "sk-made-up-spare-0123456789abcdefghijklmnopqrstuvwxyz"


@pytest.fixture(scope="module")
def team(tmp_path_factory, vendor):
    seats = {"ada": {"account": vendor, "tools": "auto"}, "bo": {"account": vendor}}
    with open_team(tmp_path_factory.mktemp("recovery"), seats, up=False) as team:
        team.vendor = vendor
        team.helix.add_account("spare", vendor, SPARE_KEY)
        seats["bo"]["account"] = [vendor, "spare"]
        team.helix.save()
        team.helix.up()
        yield team


@pytest.fixture
def opening(team):
    """An answered question in a room of the test's own."""
    team.channel = team.room("ada", "bo")
    question = team.ask("@ada")
    team.answer(question)
    return question


def provider_id(team, question):
    return team.helix.trace(question)["turns"][0]["provider_id"]


def transcript(team, question):
    pattern = VENDORS[team.vendor].transcripts(provider_id(team, question))
    (path,) = team.helix.home.conversations.glob(f"*/profile-*/{pattern}")
    return path


def remembers(team, question, earlier):
    """Whether the earlier question was in the provider's own history, not just the prompt."""
    team.answer(question)
    return earlier["tag"] in str(team.requests(question)[-1].prompts[:-1])


@pytest.mark.parametrize("damage", ["deleted", "garbled"])
@pytest.mark.sweep(5)
def test_a_lost_conversation_is_rebuilt_from_the_room(team, opening, damage):
    path, old_id = transcript(team, opening), provider_id(team, opening)
    team.helix.call("seat.restart", seat="ada")
    path.unlink() if damage == "deleted" else path.write_bytes(b"\xff not a transcript\n")
    question = team.ask("@ada")
    prompt = team.prompt(question)
    assert opening["tag"] in prompt
    assert f"answer to {opening['tag']}" in prompt
    assert provider_id(team, question) != old_id


@pytest.mark.sweep(3)
def test_torn_lines_strange_records_and_a_replayed_turn_change_nothing(team, opening):
    path = transcript(team, opening)
    team.helix.call("seat.restart", seat="ada")
    with path.open("ab") as file:
        file.write(b'{"type": "from the future", "payload": 7}\n[1]\n{"type": "user", "mess')
    second = team.ask("@ada")
    assert remembers(team, second, opening)

    earlier = path.read_bytes()
    with path.open("ab") as file:
        file.write(earlier[earlier.index(b"\n") + 1 :])  # as if it had taken turns of its own
    team.answered_once_in_order([opening, second, team.ask("@ada")])


@pytest.mark.parametrize("vendor", ["gemini"], indirect=True)
def test_a_stub_beside_the_transcript_is_passed_over(team, opening):
    """Gemini CLI writes one as it resumes, and a kill keeps it from tidying up."""
    path = transcript(team, opening)
    team.helix.call("seat.restart", seat="ada")
    stub = path.with_name(re.sub(r"-(\w+\.jsonl)", r"-0-\1", path.name))
    stub.write_bytes(path.read_bytes().partition(b"\n")[0] + b"\n")
    question = team.ask("@ada")
    assert remembers(team, question, opening)
    assert len(team.requests(question)) == 1


@pytest.mark.sweep(3)
def test_after_a_compaction_the_next_prompt_brings_the_full_window(team, opening):
    questions = [opening]
    for _ in range(2):
        questions.append(team.ask("@ada " + "padding " * 2000))
        team.answer(questions[-1])
    assert opening["tag"] not in team.requests(questions[-1])[-1].prompt
    heavy = team.ask("@ada", Say("heavy", tokens_used=990_000))
    team.answer(heavy)
    questions += [team.ask("@ada"), team.ask("@ada")]
    team.answers(questions[-1])
    team.helix.quiet()
    assert [len(team.responses(question)) for question in questions] == [1] * len(questions)
    prompts = [team.helix.trace(q)["turns"][0]["attempts"][0]["prompt"] for q in questions[-2:]]
    assert f"answer to {opening['tag']}" in prompts[1]


@pytest.mark.sweep(3)
def test_a_prompt_that_is_too_long_does_not_fail_the_next(team, opening):
    huge = team.ask("@ada", lambda _: Fail("too_long"))
    assert "too long" in team.notice(huge, "failed")
    after = team.ask("@ada")
    assert opening["tag"] in team.prompt(after)
    assert huge["tag"] not in json.dumps(team.requests(after)[-1].body)


@pytest.mark.sweep(3)
def test_a_kill_in_the_middle_of_a_tool_ends_the_tool_and_continues(team, opening):
    question = team.ask("@ada", Run("sleep 601"))
    (tool,) = eventually(lambda: team.helix.running("sleep"))
    eventually(lambda: team.helix.trace(question)["turns"][0]["state"] == "delivered")
    os.kill(team.helix.program_pid("ada", team.channel), signal.SIGKILL)
    assert "do not start afresh" in team.prompt(question)
    assert not tool.is_running()


@pytest.mark.sweep(3)
def test_a_switch_keeps_the_conversation_and_outlasts_a_restart(team, opening):
    assert "on the account spare" in team.helix.cli("seat", "switch", "ada", "spare")

    def key_in_use():
        question = team.ask("@ada")
        assert remembers(team, question, opening)
        return team.requests(question)[-1].key

    assert key_in_use() == SPARE_KEY
    team.helix.call("seat.restart", seat="ada")
    assert key_in_use() == SPARE_KEY
    team.helix.call("seat.switch", seat="ada", account=team.vendor)
    assert key_in_use() == MADE_UP_KEY


@pytest.mark.parametrize("error", ["quota", "unauthorized"])
@pytest.mark.sweep(2)
def test_a_seat_moves_to_its_next_account_without_a_word(team, opening, error):
    team.helix.call("seat.start", seat="bo")
    first = team.ask("@bo")
    team.answer(first)
    question = team.ask("@bo", lambda r: Say("spared") if r.key == SPARE_KEY else Fail(error))
    assert remembers(team, question, first)
    assert [post["message"] for post in team.responses(question)] == ["spared"]
    assert team.helix.call("status")["seats"]["bo"]["account"] == "spare"


@pytest.mark.sweep(3)
def test_with_no_account_left_the_mailbox_is_kept_and_the_room_told_once(team, opening):
    helix = team.helix
    first = team.ask("@ada", lambda _: Fail("quota"))
    assert "reached its limit" in team.notice(first, "limit")
    rest = [team.ask("@ada") for _ in range(2)]
    helix.until(lambda now: now["seats"]["ada"]["mailbox"] == 3 and not now["chat"]["unsent"])
    assert helix.call("status")["seats"]["ada"]["state"] == "parked"

    del team.model.script.plans[first["tag"]]
    (helix.home.state / f"{team.vendor}.key").write_text(MADE_UP_KEY + "-renewed")
    team.answered_once_in_order([first, *rest])
    assert [len(team.responses(question)) for question in (first, *rest)] == [2, 1, 1]


@pytest.mark.sweep(3)
def test_a_replaced_key_is_used_from_the_next_turn(team, opening):
    (team.helix.home.state / f"{team.vendor}.key").write_text(new_key := MADE_UP_KEY + "-rotated")
    question = team.ask("@ada", lambda r: Say("ok") if r.key == new_key else Fail("unauthorized"))
    assert remembers(team, question, opening)
    assert len(team.requests(question)) == len(team.responses(question)) == 1


@pytest.mark.exhaustive
def test_an_error_that_a_program_would_retry_for_minutes_is_reported(team, opening):
    team.helix.call("seat.start", seat="ada")
    question = team.ask("@ada", lambda _: Fail("server"))
    assert "API returned an error" in team.notice(question, "failed")
    assert len(team.requests(question)) > 1


@pytest.mark.exhaustive
def test_a_subscription_goes_on_at_its_reset_time(tmp_path, monkeypatch):
    monkeypatch.setattr(claude, "PLAN_RESETS_IN", 6)
    with open_team(tmp_path, {"ada": {"account": "claude"}}, up=False) as team:
        team.helix.add_account("claude", "claude", key=None)
        login = {
            "accessToken": "made-up-0",
            "scopes": ["user:inference"],
            "subscriptionType": "max",
        }
        path = team.helix.home.account("claude") / ".claude/.credentials.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps({"claudeAiOauth": login}))
        team.helix.up()
        question = team.ask("@ada", Fail("quota"))
        assert re.search(r"when the limit lifts, at \d{4}-", team.notice(question, "limit"))
        assert team.answer(question)["create_at"] - question["create_at"] >= 5000
        assert len(team.requests(question)) == 2
