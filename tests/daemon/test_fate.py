"""What people see of their message's fate, and the words with which they steer it."""

import shutil

import pytest

from tests.support.helix import eventually
from tests.support.model.script import Fail, Hold, Run, Say
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    seats = {"ada": {"account": "local", "tools": "auto"}, "helix": {"account": "local"}}
    directory = tmp_path_factory.mktemp("fate")
    with open_team(directory, seats, chat=chat, limits={"progress_seconds": 0.5}) as team:
        team.name_operators("alice")
        team.bob = team.site.person("bob")
        yield team


@pytest.fixture(autouse=True)
def room(team):
    team.channel = team.site.channel(team.alice, team.bob, "ada", "helix")


def shows(team, question, *emoji):
    now = lambda: team.alice.reactions(question)  # noqa: E731
    eventually(lambda: now() == list(emoji), what=now)


def progress_says(team, question, words):
    def probe():
        return [post for post in team.responses(question, "progress") if words in post["message"]]

    return eventually(probe, what=lambda: team.responses(question, "progress"))[0]


@pytest.mark.sweep(2)
def test_each_state_has_one_reaction_and_work_shows_as_typing(team):
    with team.bob.events() as events:
        running, hold = team.under_way("ada")
        events.expect("typing")
    failing, stopped, withdrawn = (
        team.ask("@ada", Fail("server")),
        team.ask("@ada"),
        team.ask("@ada"),
    )
    shows(team, running, "eyes")
    for question in (failing, stopped, withdrawn):
        shows(team, question, "hourglass_flowing_sand")
    team.helix.call("turn.stop", turn=team.helix.trace(stopped)["turns"][0]["id"])
    team.alice.edit(withdrawn, "@bob never mind")
    shows(team, withdrawn)
    hold.released.set()
    shows(team, running, "white_check_mark")
    shows(team, failing, "x")
    shows(team, stopped, "no_entry_sign")
    team.say("@ada retry", failing)
    shows(team, failing, "white_check_mark")


@pytest.mark.sweep(2)
def test_a_long_turn_has_one_post_that_is_kept_up_and_survives_a_kill(team):
    first, second = Hold(Run("echo '`two` @all'")), Hold(Say("the answer"))
    question = team.ask("@ada", Run("echo one"), first, second, Say("the answer"))
    behind = team.ask("@ada", by=team.bob)
    post = progress_says(team, question, "Step 1: ` run_command: echo one `")
    progress_says(team, behind, "Queued behind 1 message. I am working on one from alice")
    first.released.set()
    assert progress_says(team, question, "Step 2")["id"] == post["id"]
    team.helix.kill()
    team.helix.up()
    assert "Step" not in team.prompt(behind) + team.prompt(team.ask("@helix"))
    for each in (question, behind):
        progress_says(team, each, "Done.")
        shows(team, each, "white_check_mark")
        assert len(team.responses(each, "progress")) == 1
    assert 'you then called "run_command: echo one"' in team.requests(question)[-1].prompt


def test_stop_is_for_the_asker_or_an_operator(team):
    running, _ = team.under_way("ada")
    assert "no message of yours" in team.notice(team.say("@ada stop", by=team.bob), "nothing")
    first, last = (team.ask("@ada", by=team.bob) for _ in range(2))
    team.say("@ada stop", by=team.bob)
    assert "bob stopped it" in team.notice(last, "stopped")
    team.say("@Ada, STOP!")
    team.notice(running, "stopped")
    team.answer(first)
    bobs, _ = team.under_way("ada", by=team.bob)
    team.say("@ada stop")
    assert "alice stopped it" in team.notice(bobs, "stopped")
    assert team.requests(last) == []


def test_a_sentence_that_starts_with_a_control_word_is_a_message(team):
    running, hold = team.under_way("ada")
    questions = [team.ask(f"@ada {word} {{}}") for word in ("stop", "new", "help", "status")]
    hold.released.set()
    team.answered_once_in_order([running, *questions])


def test_new_is_for_operators_and_forgets_what_was_deleted(team):
    regretted, kept = team.ask("@bob a secret"), team.ask("@ada")
    team.answer(kept)
    team.alice.delete(regretted)
    assert "Only an operator" in team.notice(team.say("@ada new", by=team.bob), "refused")
    running, _ = team.under_way("ada")
    assert regretted["tag"] in str(team.requests(running)[-1].prompts)
    queued = team.ask("@ada")
    team.notice(team.say("@ada new"), "renewed")
    assert "start afresh" in team.notice(running, "stopped")
    assert kept["tag"] in team.prompt(queued)
    assert len(team.requests(queued)[-1].prompts) == 1
    assert regretted["tag"] not in team.prompt(queued)


def test_status_and_help_wait_behind_no_mailbox(team):
    running, hold = team.under_way("helix", by=team.bob)
    team.ask("@helix")
    elsewhere, other_hold = team.under_way("ada", channel=team.room("ada"))
    table = team.notice(team.say("@helix status"), "status")
    assert table.splitlines()[2:] == ["| ada | ready | - | 0 |", "| helix | working | bob | 1 |"]
    assert "`@helix stop`" in team.notice(team.say("@helix help"), "help")
    for question, held in ((running, hold), (elsewhere, other_hold)):
        held.released.set()
        team.answer(question)


@pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
@pytest.mark.exhaustive
def test_no_control_word_is_obeyed_again_after_a_restore(team, tmp_path):
    helix = team.helix
    team.answer(team.ask("@ada"))
    waiting, _ = team.under_way("helix")
    helix.cli("backup", tmp_path / "backup")
    words = [team.say(f"@ada {word}") for word in ("new", "status", "stop")]
    team.notice(words[-1], "nothing")
    stopped = team.ask("@helix", by=team.bob)
    team.say("@helix stop", by=team.bob)
    team.notice(stopped, "stopped")
    helix.stop()
    said = len(team.said(team.channel))
    for directory in (helix.home.postgres, helix.home.conversations):
        shutil.rmtree(directory)
    helix.cli("restore", tmp_path / "backup")
    helix.up()
    team.answer(waiting)
    helix.quiet()
    assert [len(team.responses(word)) for word in words] == [1, 1, 1]
    later = team.said(team.channel)[said:]
    assert [p["message"] for p in later if "progress" not in p["props"]["helix_key"]] == [
        f"answer to {waiting['tag']}"
    ]


def test_a_commands_output_reaches_a_local_model_whole_or_is_said_to_be_cut(team):
    slow = Run("for n in $(seq 20); do echo line $n.; sleep 0.02; done")
    assert team.results(team.ask("@ada", slow)).count("line") == 20
    assert "start of the output is left out" in team.results(team.ask("@ada", Run("seq 99999")))
