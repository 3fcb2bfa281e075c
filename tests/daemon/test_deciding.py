"""Who can answer a seat's request, and how. `test_working` has each provider's side of it."""

import pytest

from tests.support.asking import ANSWER, PROOF, closed_as, code_of, pending
from tests.support.helix import eventually
from tests.support.model.script import Ask, Run, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team

REACTIONS = ("+1", "+1_medium_skin_tone", "white_check_mark")


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    seats = {
        "ada": {"account": "local", "approvers": ["carol"]},
        "bo": {"account": "local", "people": ["@Bob"]},
        "helix": {"account": "local"},
    }
    with open_team(tmp_path_factory.mktemp("deciding"), seats, chat=chat) as team:
        team.name_operators("alice")
        team.bob, team.carol = team.site.person("bob"), team.site.person("carol")
        yield team


@pytest.fixture(autouse=True)
def room(team):
    team.channel = team.site.channel(team.alice, team.bob, team.carol, "ada", "bo", "helix")


@pytest.mark.parametrize("way", ["allow", "Yes.", "allow {}", *REACTIONS, "command"])
def test_each_way_to_allow(team, way):
    question = team.ask("@ada", PROOF, by=team.bob)
    request = pending(team, question)
    assert "@alice @carol" in request["message"]
    if way == "command":
        assert PROOF.command in team.helix.cli("request", "list")
        team.helix.cli("request", "allow", code_of(request))
    elif way in REACTIONS:
        team.carol.react(request, way)
    else:
        reply = team.say(way.format(code_of(request)), question, team.carol)
        assert team.asked(reply) == []
    assert ANSWER in team.results(question)
    closed_as(team, question, "Allowed once")


def test_nobody_elses_answer_counts_a_seats_least_of_all(team):
    question = team.ask("@ada", PROOF, by=team.bob)
    request = pending(team, question)
    allow = f"allow {code_of(request)}"
    eventually(lambda: team.alice.reactions(request) == ["repeat", "white_check_mark", "x"])
    team.bob.react(request, "+1")
    assert "Only an operator" in team.notice(team.say(allow, question, team.bob), "refused")
    team.answer(team.ask("@helix", Say(allow), root=question))
    edited = team.say("@bob wait", question)
    team.helix.trace(edited)
    team.alice.edit(edited, allow)
    elsewhere = team.room("ada")
    team.helix.trace(team.say(allow, channel=elsewhere))
    team.say(f"deny {code_of(request)}: use staging", question)
    assert "They said: use staging" in (results := team.results(question))
    assert ANSWER not in results
    closed_as(team, question, "Denied")


def test_a_near_miss_is_told_what_to_write(team):
    question = team.ask("@ada", PROOF)
    code = code_of(pending(team, question))
    for text in (f"@ada allow {code} but only on staging", "yes please"):
        hedged = team.say(text, question)
        assert f"Write just `allow {code}`" in team.notice(hedged, "refused")
        assert team.asked(hedged) == []
    assert f"as in `deny {code}`" in team.notice(team.say("deny o0o0", question), "refused")
    team.say(f"deny {code}", question)
    assert ANSWER not in team.results(question)


def test_one_approval_never_answers_another_request(team):
    question = team.ask("@ada", PROOF, Run("echo $((8 * 8008))"))
    first = pending(team, question)
    team.say("allow", question)
    second = pending(team, question, 2)
    assert code_of(second) in team.notice(team.say("allow", question), "refused")
    late = team.say(f"allow {code_of(first)}", question)
    assert "no longer open" in team.notice(late, "refused")
    team.alice.react(first, "+1")
    team.alice.react(second, "x")
    assert "64064" not in team.results(question)


def test_a_code_that_is_drawn_again_is_passed_over(team):
    team.helix.call("test.draw", codes=["l1l1", "l1l1", "l1l1", "l0l0"])
    for code in ("l1l1", "l0l0"):
        question = team.ask("@ada", PROOF)
        assert code_of(pending(team, question)) == code
        team.say(f"deny {code}", question)
        team.answer(question)


@pytest.mark.parametrize("ending", ["kill", "restart"])
@pytest.mark.sweep(4)
def test_nor_does_it_across_a_restart(team, ending):
    question = team.ask("@ada", lambda r: Say("done") if r.tool_results else PROOF)
    first = pending(team, question)
    if ending == "kill":
        team.helix.kill()
        team.helix.up()
    else:
        team.helix.call("seat.restart", seat="ada")
    second = pending(team, question, 2)
    closed_as(team, question, "No longer open")
    team.alice.react(first, "+1")
    for text in (f"allow {code_of(first)}", "allow"):
        team.notice(team.say(text, question), "refused")
    assert [request["code"] for request in team.helix.call("request.list")] == [code_of(second)]
    team.helix.cli("request", "deny", code_of(second))
    assert ANSWER not in team.results(question)


def test_always_covers_that_command_in_that_conversation(team):
    first = team.ask("@ada", PROOF)
    team.alice.react(pending(team, first), "repeat")
    team.answer(first)
    team.helix.call("seat.restart", seat="ada")
    again = team.ask("@ada", PROOF)
    assert (ANSWER in team.results(again), team.responses(again, "ask")) == (True, [])

    def is_asked(text, step, **where):
        question = team.ask(text, step, **where)
        team.alice.react(pending(team, question), "x")
        assert "denied" in team.results(question)

    is_asked("@ada", Run(PROOF.command + "; true"))
    is_asked("@helix", PROOF)
    is_asked("@ada", PROOF, channel=team.room("ada"))
    team.notice(team.say("@ada new"), "renewed")
    is_asked("@ada", PROOF)


def test_a_waiting_approval_holds_up_only_its_own_conversation(team):
    waiting, behind = team.ask("@ada", PROOF), team.ask("@ada")
    pending(team, waiting)
    team.answer(team.ask("@helix"))
    team.answer(team.ask("@ada", channel=team.room("ada")))
    assert team.requests(behind) == []
    team.say("@ada stop")
    closed_as(team, waiting, "No longer open")
    team.answer(behind)


def test_a_long_command_is_shown_whole_and_a_secret_is_not(team):
    lines = [f"# line {number} {'x' * 80}" for number in range(250)]
    question = team.ask(
        "@ada", Run("\n".join([*lines, f"# ``` @all {MADE_UP_KEY}", PROOF.command]))
    )
    last = pending(team, question)
    shown = "\n".join(post["message"] for post in team.responses(question, "ask"))
    assert all(line in shown for line in (*lines, "# ``` @all [redacted]", PROOF.command))
    team.alice.react(last, "+1")
    assert ANSWER in team.results(question)


def test_a_question_is_answered_by_whoever_was_asked(team):
    question = team.ask("@ada", Ask("Which colour?"), by=team.bob)
    assert "@bob, reply" in pending(team, question)["message"]
    team.say("I would say red", question, team.carol)
    team.say("@carol really?", question, team.bob)
    reply = team.say("blue", question, team.bob)
    assert (team.results(question), team.asked(reply)) == ("blue", [])
    direct = team.bob.direct("ada")
    question = team.ask("hello", Ask("Which?"), by=team.bob, channel=direct)
    pending(team, question)
    team.say("no", by=team.bob, channel=direct)
    assert team.results(question) == "no"


def test_a_bare_control_word_answers_a_question_unless_it_stops_the_seat(team):
    direct = team.alice.direct("ada")
    for word, channel in (("new", direct), ("stop", team.channel)):
        question = team.ask("@ada", Ask("What now?"), channel=channel)
        pending(team, question)
        team.say(word, question)
        assert team.results(question) == word
    question = team.ask("@ada", Ask("What now?"), channel=direct)
    pending(team, question)
    team.say("stop", question)
    team.notice(question, "stopped")


def test_an_answer_that_mentions_another_seat_asks_that_one_too(team):
    question = team.ask("@ada", Ask("Which colour?"))
    pending(team, question)
    reply = team.ask("@ada blue; @helix do you agree?", root=question)
    assert "blue" in team.results(question)
    assert (team.answer(reply)["seat"], team.asked(reply)) == ("helix", ["helix"])


def test_deleting_a_requests_thread_denies_it_and_frees_the_seat(team):
    question = team.ask("@ada", PROOF)
    pending(team, question)
    team.alice.delete(question)
    team.answer(team.ask("@ada"))
    assert "deleted from the chat" in team.requests(question)[-1].tool_results[0]


def test_a_seat_can_be_limited_to_listed_people(team):
    barred = team.ask("@bo @ada", by=team.carol)
    assert "only some people" in team.notice(barred, "refused")
    assert team.asked(barred) == ["ada"]
    assert "only some people" in team.notice(team.say("@bo retry", by=team.carol), "refused")
    for person in (team.bob, team.alice):
        team.answer(team.ask("@bo", by=person))


@pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
def test_with_nobody_to_approve_it_is_denied_at_once(team):
    team.name_operators()
    question = team.ask("@helix", PROOF)
    assert "nobody can give one" in team.notice(question, "no-approver")
    assert ANSWER not in team.results(question)
    team.name_operators("alice")
