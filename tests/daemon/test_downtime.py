"""What is posted while Helix is down. These run against a real server too, if one is given."""

import signal

import pytest

from tests.support.talk import message_in, open_team

# The built-in chat is down whenever Helix is.
used_meanwhile = pytest.mark.parametrize("chat", ["mattermost"], indirect=True)


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    seats = {"ada": {"account": "codex"}, "bo": {"account": "claude"}}
    with open_team(tmp_path_factory.mktemp("downtime"), seats, chat=chat) as team:
        yield team


@pytest.mark.parametrize("ending", ["stop", "kill"])
@used_meanwhile
@pytest.mark.sweep(2)
def test_every_missed_mention_is_answered_once_and_in_order(team, ending):
    before = team.ask("@ada")
    team.answer(before)
    getattr(team.helix, ending)()
    missed = [team.ask("@ada") for _ in range(10)]
    stranger = team.site.person()
    direct = team.ask("are you there?", channel=stranger.direct("bo"), by=stranger)
    room = team.room()
    too_early = team.ask("@bo", channel=room)
    team.site.add(room, "bo")
    invited = team.ask("@bo", channel=room)

    team.helix.up()
    team.answered_once_in_order([before, *missed])
    assert [team.answer(question)["seat"] for question in (direct, invited)] == ["bo", "bo"]
    assert team.asked(too_early) == []


@used_meanwhile
def test_edits_and_deletions_are_caught_up_before_the_mailbox_moves(team):
    first, _ = team.under_way("ada")
    edited, deleted = team.ask("@ada one"), team.ask("@ada two")
    root = team.ask("a thread")
    reply, late = team.ask("@ada in it", root=root), team.ask("a remark")
    team.helix.trace(late)
    team.helix.kill()
    team.alice.edit(edited, f"@ada corrected {edited['tag']}")
    team.alice.edit(late, f"@ada a question {late['tag']}")
    team.alice.delete(deleted)
    team.alice.delete(root)

    team.helix.up()
    team.answered_once_in_order([first, edited, late])
    assert "corrected" in message_in(team.prompt(edited))
    assert team.requests(deleted) == team.requests(reply) == []
    assert [team.helix.trace(post)["text"] for post in (deleted, root, reply)] == ["", "", ""]


@used_meanwhile
@pytest.mark.exhaustive
def test_more_changes_than_since_will_list(team):
    room = team.room("ada")
    edited, deleted = team.ask("one", channel=room), team.ask("two", channel=room)
    team.helix.trace(deleted)
    team.helix.stop()
    first = team.ask("@ada", channel=room)
    for number in range(1100):
        team.alice.post(room, f"chatter {number}")
    last = team.ask("@ada", channel=room)
    team.alice.edit(edited, "one, corrected")
    team.alice.delete(deleted)

    team.helix.up()
    team.answered_once_in_order([first, last])
    assert team.helix.sql("select count(*) from posts where text like 'chatter %'") == [(1100,)]
    assert [team.helix.trace(post)["text"] for post in (edited, deleted)] == ["one, corrected", ""]


def test_an_answer_outlives_its_thread(team):
    root = team.ask("a thread")
    question, hold = team.under_way("ada", root=root)
    team.alice.delete(root)
    hold.released.set()
    assert team.answer(question)["root_id"] == ""


@pytest.mark.parametrize("loss", ["archive", "remove"])
def test_an_answer_outlives_its_channel_and_blocks_no_other(team, loss):
    person = team.site.person()
    room = team.site.channel(person, "ada", private=True)
    question, hold = team.under_way("ada", channel=room, by=person)
    team.site.archive(room) if loss == "archive" else team.site.remove(room, "ada")
    hold.released.set()
    team.answer(team.ask("@ada"))
    preface, answer = team.answers({**question, "channel": person.direct("ada")}, 2)
    assert room.name in preface["message"]
    assert answer["message"] == f"answer to {question['tag']}"
    team.helix.quiet()
    assert team.helix.trace(question)["turns"][0]["state"] == "posted"


@used_meanwhile
def test_a_mention_in_a_channel_that_was_archived_meanwhile(team):
    person = team.site.person()
    room = team.site.channel(person, "ada")
    team.answer(team.ask("@ada", channel=room, by=person))
    team.helix.stop()
    question = team.ask("@ada", channel=room, by=person)
    team.site.archive(room)
    team.helix.up()
    _, answer = team.answers({**question, "channel": person.direct("ada")}, 2)
    assert answer["message"] == f"answer to {question['tag']}"


@used_meanwhile
def test_a_stop_waits_for_a_running_turn_and_starts_no_other(team):
    helix = team.helix
    running, hold = team.under_way("ada")
    queued = team.ask("@ada")
    helix.trace(queued)
    stops = helix.log.count("daemon.stopping")
    helix.process.terminate()
    helix.until(lambda _: helix.log.count("daemon.stopping") > stops)
    helix.process.send_signal(signal.SIGHUP)
    helix.tree()  # by now the seats have been told
    hold.released.set()
    assert helix.process.wait(60) == 0
    assert len(team.responses(running)) == 1
    assert team.requests(queued) == []
    helix.up()
    team.answered_once_in_order([running, queued])


def test_a_stop_waits_only_so_long(team):
    team.helix.config["limits"] = {"drain_seconds": 0.2}
    team.helix.save()
    team.helix.call("reload")
    question, _ = team.under_way("ada")
    team.helix.stop()
    team.helix.up()
    team.answered_once_in_order([question])
    assert team.helix.trace(question)["turns"][0]["failures"] == 0
