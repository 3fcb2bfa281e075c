"""Approvals, questions, Helix's tools and a stop, with each provider's own way of doing them."""

import re

import pytest

from tests.support.asking import ANSWER, PROOF, closed_as, pending
from tests.support.helix import eventually, living
from tests.support.model.script import Ask, Drip, Read, Run, Write
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory, pairing):
    provider, chat = pairing
    seats = {
        "ada": {"account": provider},
        "bo": {"account": provider, "tools": "auto"},
        "cy": {"account": provider, "tools": "none"},
    }
    with open_team(tmp_path_factory.mktemp("working"), seats, chat=chat) as team:
        team.name_operators("alice")
        yield team


@pytest.fixture
def impatient(team):
    team.configure(limits={"answer_minutes": 0.02})
    yield
    team.configure(limits={})


@pytest.mark.sweep(4)
def test_a_command_waits_for_its_approval(team):
    question = team.ask("@ada", PROOF)
    request = pending(team, question)
    assert f"\n{PROOF.command}\n" in request["message"]
    assert request["root_id"] == question["id"]
    assert len(team.requests(question)) == 1
    team.say("allow", question)
    assert ANSWER in team.results(question)


@pytest.mark.sweep(2)
def test_a_denied_edit_is_not_made_and_an_allowed_one_is(team):
    for emoji, text in (("x", "refused\n"), ("+1", "granted\n")):
        question = team.ask("@ada", Write(f"{text.strip()}.txt", text))
        request = pending(team, question)
        assert f"{text.strip()}.txt" in request["message"]
        team.alice.react(request, emoji)
        assert ("alice denied this" in team.results(question)) == (emoji == "x")
    written = team.helix.home.conversations.glob("*/work/*.txt")
    assert [path.read_text() for path in written] == ["granted\n"]


@pytest.mark.sweep(4)
def test_silence_denies_a_command_and_ends_a_question(team, impatient):
    for step in (PROOF, Ask("Which colour?")):
        question = team.ask("@ada", step)
        assert "in time" in (results := team.results(question))
        assert ANSWER not in results
        closed_as(team, question, "Nobody answered in time")


@pytest.mark.sweep(4)
def test_no_credential_is_had_without_an_approval(team, impatient):
    steps = Run("env"), Run("cat /proc/self/environ"), Read("/proc/self/environ")
    question = team.ask("@ada", *steps, Read(team.helix.home.state / "claude.key"))
    team.answer(question)
    assert len(team.requests(question)) == 5
    assert MADE_UP_KEY not in str([request.body for request in team.requests(question)])
    assert not re.search("PATH=|HOME=", team.results(question))


@pytest.mark.parametrize("seat", ["ada", "bo", "cy"])
@pytest.mark.sweep(4)
def test_a_question_reaches_the_thread_and_its_answer_the_model(team, seat):
    question = team.ask(f"@{seat}", Ask("Which colour?"))
    assert "Which colour?" in pending(team, question)["message"]
    team.say("a deep ultramarine", question)
    assert "a deep ultramarine" in team.results(question)


def test_only_ask_asks(team):
    for seat, runs in (("bo", True), ("cy", False)):
        question = team.ask(f"@{seat}", PROOF)
        assert (ANSWER in team.results(question)) == runs
        assert team.responses(question, "ask") == []


@pytest.mark.parametrize("moment", ["stream", "tool"])
@pytest.mark.sweep(4)
def test_a_stop_passes_five_queued_turns_and_the_next_is_clean(team, moment):
    step = Drip() if moment == "stream" else Run("sleep 602")
    question = team.ask("@bo", step)
    if moment == "stream":
        assert step.reached.wait(60)
        tools = []
    else:
        tools = eventually(lambda: team.helix.running("sleep"))
    queued = [team.ask("@bo") for _ in range(5)]
    team.say("@bo stop")
    assert "alice stopped it" in team.notice(question, "stopped")
    team.answered_once_in_order(queued)
    assert living(tools) == []
    assert "was dropped" in team.prompt(queued[0])
    assert (len(team.requests(question)), team.responses(question, "reply")) == (1, [])
