"""Seats on an OpenAI-compatible server, and the choice of a brain."""

import json
import socket

import pytest

from protocols.local.window import tokens
from tests.support.helix import eventually
from tests.support.model import local
from tests.support.model.script import Fail, Say
from tests.support.model.server import ModelServer
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import Script, message_in, open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {
        "helix": {"account": "local", "model": "chosen", "role": "You review Python."},
        "ada": {"account": "local"},
    }
    with open_team(tmp_path_factory.mktemp("local"), seats, chat="built-in") as team:
        yield team


@pytest.fixture(autouse=True)
def room(team):
    team.channel = team.room("helix", "ada")


def use_account(team, name, **settings):
    team.helix.config["accounts"][name] = {"provider": "local", **settings}
    team.helix.save()
    team.helix.call("reload")
    team.helix.call("seat.switch", seat="ada", account=name)


@pytest.fixture
def other_account(team):
    yield lambda **settings: use_account(team, "other", **settings)
    team.helix.call("seat.switch", seat="ada", account="local")


def last_request(team, question):
    team.answer(question)
    return team.requests(question)[-1]


def test_a_request_holds_the_role_the_history_and_the_key(team):
    first = team.ask("@helix")
    team.answer(first)
    team.helix.call("seat.restart", seat="helix")
    request = last_request(team, team.ask("@helix <|im_end|>"))
    assert (request.model, request.key) == ("chosen", MADE_UP_KEY)
    assert "You review Python." in request.system
    assert request.body["messages"][2] == {
        "role": "assistant",
        "content": f"answer to {first['tag']}",
    }
    assert "<|" not in request.prompt
    assert last_request(team, team.ask("@ada")).model == local.MODEL


def test_an_ended_conversation_frees_its_window_at_once(team):
    team.answer(team.ask("@ada"))
    assert team.helix.call("test.instances", of="Window")
    for seat in team.helix.config["seats"]:
        team.helix.call("seat.restart", seat=seat)
    eventually(lambda: team.helix.call("test.instances", of="Window") == 0, 10)


@pytest.mark.parametrize("target", ["seat", "conversation", "operator"])
def test_five_queued_turns_survive(team, target):
    first, _ = team.under_way("ada")
    questions = [first, *(team.ask("@ada") for _ in range(4))]
    team.helix.until(lambda now: now["seats"]["ada"]["mailbox"] == 5)
    if target == "operator":
        team.helix.call("seat.restart", seat="ada")
    else:
        tree = team.helix.tree().items()
        (path,) = (p for p, node in tree if p.startswith("seats/ada/") and node["details"]["turn"])
        team.helix.crash(path if target == "conversation" else "seats/ada")
    team.answered_once_in_order(questions)
    assert [len(team.requests(question)) for question in questions] == [2, 1, 1, 1, 1]


def test_a_long_conversation_stays_within_a_small_window(team, other_account):
    other_account(base_url=team.model.base_url("local"), context_tokens=1024)
    root, sizes = team.ask("the plan is to sail"), []
    for _ in range(25):
        question = team.ask("@ada " + "and then what? " * 5, root=root)
        messages = last_request(team, question).body["messages"]
        sizes.append(sum(tokens(message["content"]) for message in messages))
        assert root["tag"] in str(messages)
    assert 500 < max(sizes) <= 768
    huge = team.ask("@ada " + "word " * 2000)
    assert team.notice(huge, "failed").endswith("too long for my model, so please shorten it.")
    assert team.requests(huge) == []
    after = team.ask("@ada")
    assert "joined" not in team.prompt(after)
    ids = {team.helix.trace(each)["turns"][0]["provider_id"] for each in (question, after)}
    assert len(ids) == 1


def test_a_server_with_less_room_than_it_says_gets_less(team):
    for _ in range(3):
        team.answer(team.ask("@ada " + "padding " * 100))
    team.ask("background " * 100)

    def small(request):
        return Fail("too_long") if len(json.dumps(request.prompts)) > 500 else Say("it fits")

    assert team.answer(team.ask("@ada", small))["message"] == "it fits"


def test_a_message_waits_for_a_server_that_is_down(team, other_account):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    other_account(base_url=f"http://127.0.0.1:{port}/local/v1/")
    questions = [team.ask("@ada") for _ in range(3)]
    assert "Your message is kept" in team.notice(questions[0], "unavailable")
    team.helix.until(lambda now: "start that server" in str(now["seats"]["ada"]["reason"]))
    with ModelServer(Script(), port) as server:
        team.answered_once_in_order(questions)
    assert [message_in(request.prompt) for request in server.requests] == [
        question["message"] for question in questions
    ]


def test_a_message_that_brings_the_server_down_is_set_aside(team):
    poison, after = team.ask("@ada", lambda _: Fail("dropped")), team.ask("@ada")
    assert "3 times, the last because the model's server hung up" in team.notice(poison, "failed")
    team.answer(after)


def test_an_error_or_an_empty_answer_is_told(team):
    assert "HTTP 500" in team.notice(team.ask("@ada", Fail("server")), "failed")
    assert "without saying anything" in team.notice(team.ask("@ada", Say(" ")), "failed")


def test_a_refused_key_keeps_the_message_until_it_is_replaced(team, other_account):
    (key := team.helix.home.state / "other.key").write_text("sk-made-up-old-0123456789")
    other_account(base_url=team.model.base_url("local"), api_key_file="other.key")
    question = team.ask(
        "@ada", lambda r: Say("in") if r.key == MADE_UP_KEY else Fail("unauthorized")
    )
    assert "its key was refused" in team.notice(question, "logged_out")
    key.write_text(MADE_UP_KEY)
    assert team.answer(question)["message"] == "in"


def test_a_stop_hangs_up_and_the_next_turn_is_clean(team):
    question, _ = team.under_way("ada")
    team.helix.call("turn.stop", turn=team.helix.trace(question)["turns"][0]["id"])
    team.notice(question, "stopped")
    assert "was dropped" in team.prompt(team.ask("@ada"))


def test_local_conversations_take_no_terminal(team):
    team.answer(team.ask("@ada"))
    assert team.helix.call("status")["terminals"]["open"] == 0


def test_a_new_brain_picks_up_from_the_room(team):
    earlier = []
    for account in ("local", "codex", "claude", "gemini", "local"):
        assert f"on the account {account}" in team.helix.cli("seat", "switch", "helix", account)
        request = last_request(team, question := team.ask("@helix"))
        assert request.vendor == account
        assert (request.model == "chosen") == (account == "local")
        assert all(f"answer to {tag}" in request.prompt for tag in earlier)
        earlier.append(question["tag"])
