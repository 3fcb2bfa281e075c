"""A message, or a seat, that goes away while a turn is in the mailbox."""

import os
import signal

import pytest

from tests.support.helix import eventually
from tests.support.model.script import Fail, Run
from tests.support.talk import open_team

only_mattermost = pytest.mark.parametrize("chat", ["mattermost"], indirect=True)


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    seats = {name: {"account": "codex", "tools": "auto"} for name in ("ada", "bo", "cy", "di")}
    with open_team(tmp_path_factory.mktemp("leaving"), seats, chat=chat) as team:
        yield team


def turn_of(team, question):
    return team.helix.trace(question)["turns"][0]


@pytest.mark.sweep(2)
def test_a_deleted_message_is_not_continued_or_retried(team):
    question, _ = team.under_way("ada")
    failed = team.ask("@ada", lambda _: Fail("bad_request"))
    team.alice.delete(question)
    eventually(lambda: team.helix.trace(question)["deleted"])
    os.kill(team.helix.program_pid("ada", team.channel), signal.SIGKILL)
    team.notice(failed, "failed")
    assert (turn_of(team, question)["state"], team.responses(question)) == ("stopped", [])
    team.alice.delete(failed)
    eventually(lambda: team.helix.trace(failed)["deleted"])
    assert "message is deleted" in team.helix.refusal("turn", "retry", turn_of(team, failed)["id"])


def test_a_seat_that_has_left_a_room_sees_no_more_of_it(team):
    room = team.room("ada", "bo", private=True)
    running, _ = team.under_way("ada", channel=room)
    waiting = team.ask("@ada", channel=room)
    team.helix.trace(waiting)
    team.site.remove(room, "ada")
    secret = team.ask("now that ada has gone", channel=room)
    team.helix.trace(secret)
    os.kill(team.helix.program_pid("ada", room), signal.SIGKILL)
    direct = team.alice.direct("ada")
    for question in (running, waiting):
        told = team.answers({**question, "channel": direct}, 2, "stopped")
        assert "the seat left the room" in told[-1]["message"]
    team.helix.call("turn.retry", turn=turn_of(team, waiting)["id"])
    team.answers({**waiting, "channel": direct}, 2, "stopped-1")
    assert not [r for r in team.model.requests if secret["tag"] in str(r.prompts)]


@only_mattermost
def test_leaving_the_team_is_leaving_its_rooms(team):
    room = team.room("bo", "cy", private=True)
    team.answer(team.ask("@cy", channel=room))
    team.site.admin.api("DELETE", f"/teams/{team.site.team.id}/members/{team.site.user_id('cy')}")
    question = team.ask("@cy", channel=room)
    assert "`@cy`" in team.notice(question, "absent")
    assert team.asked(question) == []


@only_mattermost
def test_a_seat_that_is_taken_out_and_put_back_while_helix_is_down_misses_nothing(team):
    room = team.room("ada")
    team.answer(team.ask("@ada", channel=room))
    team.helix.stop()
    question = team.ask("@ada", channel=room)
    team.site.remove(room, "ada")
    team.site.add(room, "ada")
    team.helix.up()
    assert team.answer(question)["seat"] == "ada"


def test_a_seat_that_is_unconfigured_in_mid_turn_says_so(team):
    question, _ = team.under_way("di", channel=team.alice.direct("di"))
    del team.helix.config["seats"]["di"]
    team.helix.save()
    team.helix.call("reload")
    assert "an operator removed the seat" in team.notice(question, "stopped")


def test_a_control_word_that_is_edited_into_a_question_is_answered(team):
    room = team.room("ada")
    question = {**team.alice.post(room, "@ada retry"), "channel": room, "by": team.alice}
    team.notice(question, "nothing")
    team.alice.edit(question, "@ada retry the build tag01234567")
    assert team.answer(question)["message"] == "answer to tag01234567"


@only_mattermost
def test_a_seat_cannot_lock_itself_out(team):
    locking = (
        "mkdir $TMPDIR/d && touch $TMPDIR/d/f && chmod 0 $TMPDIR/d ~/.codex . && echo $((6*7))"
    )
    question = team.ask("@bo", Run(locking))
    team.answer(question)
    assert "42" in str(team.requests(question)[-1].tool_results)
    team.helix.call("seat.restart", seat="bo")
    assert question["tag"] in str(team.answer(team.ask("@bo")) and team.model.requests[-1].prompts)
