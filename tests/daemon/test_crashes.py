"""A seat that is killed, or whose actors fail, answers its whole mailbox once and in order."""

import os
import signal

import pytest

from tests.support.model.script import Say
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory, vendor):
    seats = {"ada": {"account": vendor}, "bo": {"account": vendor}}
    with open_team(tmp_path_factory.mktemp("crashes"), seats) as team:
        team.opening = team.ask("@ada @bo")
        team.answers(team.opening, 2)
        yield team


def strike(team, target):
    helix = team.helix
    conversation = helix.conversation("ada", team.channel)
    match target:
        case "program":
            os.kill(helix.program_pid("ada", team.channel), signal.SIGKILL)
        case "operator":
            assert "ada is" in helix.cli("seat", "restart", "ada")
        case "seat":
            helix.crash("seats/ada")
        case "conversation":
            helix.crash(conversation)
        case _:
            helix.crash(f"{conversation}/{target}")


@pytest.mark.parametrize(
    "target", ["program", "seat", "conversation", "pty", "watcher", "operator"]
)
@pytest.mark.sweep(9)
def test_five_queued_turns_survive(team, target):
    helix = team.helix
    provider_id = helix.trace(team.opening)["turns"][0]["provider_id"]
    neighbour, neighbours_hold = team.under_way("bo")
    neighbours_pid = helix.program_pid("bo", team.channel)
    first, _ = team.under_way("ada")
    questions = [first, *(team.ask("@ada") for _ in range(4))]
    helix.until(lambda now: now["seats"]["ada"]["mailbox"] == 5)

    strike(team, target)

    team.answer(questions[-1])
    assert helix.program_pid("bo", team.channel) == neighbours_pid
    neighbours_hold.released.set()
    team.answered_once_in_order([*questions, neighbour])
    assert [len(team.requests(q)) for q in (*questions, neighbour)] == [2, 1, 1, 1, 1, 1]
    assert "do not start afresh" in team.requests(first)[-1].prompt
    assert helix.trace(questions[-1])["turns"][0]["provider_id"] == provider_id
    history = team.requests(questions[-1])[0].prompts[:-1]
    assert any(team.opening["tag"] in prompt for prompt in history)


@pytest.mark.sweep(3)
def test_a_turn_that_kills_the_program_three_times_is_set_aside(team):
    def kill(_):
        os.kill(team.helix.program_pid("ada", team.channel), signal.SIGKILL)
        return Say("too late")

    poison, after = team.ask("@ada", kill), team.ask("@ada")
    assert "it failed 3 times" in team.notice(poison, "failed")
    assert "was dropped" in team.prompt(after)
    assert len(team.requests(poison)) == 3

    team.model.script.plans.pop(poison["tag"])
    team.alice.post(team.channel, "@ada retry", root=poison)
    assert team.answer(poison)["message"] == f"answer to {poison['tag']}"
