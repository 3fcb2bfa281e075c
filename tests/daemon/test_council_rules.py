"""A council's limits, its unwilling seats, its command, and who may read it."""

import re

import pytest

from tests.support.asking import ANSWER, PROOF, code_of
from tests.support.council import (
    OBJECTION,
    REVISION,
    Brake,
    View,
    agreeable,
    convene,
    council_of,
    critic,
    drafter,
    ended,
    follower,
    resting,
    results,
    seat_council,
    seat_in,
    silent,
    until,
)
from tests.support.helix import eventually
from tests.support.model.script import Ask, Fail, Say
from tests.support.spending import counted, set_budgets, spent
from tests.support.talk import open_team

SEATS = ["ada", "bo", "cy", "helix"]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": "local"} for name in SEATS}
    with open_team(tmp_path_factory.mktemp("rules"), seats, chat="built-in") as team:
        team.name_operators("alice")
        team.bob = team.site.person("bob")
        yield team
        assert "actor.crashed" not in team.helix.log


@pytest.fixture(autouse=True)
def room(team):
    team.channel = team.room(team.bob, *SEATS)
    team.helix.trace(team.say("@bob hello"))


def open_with(team, seats=("ada", "bo"), **limits):
    """By the control action. Return the post that begins its thread."""
    what = {"room": team.channel.name, "question": "Shard?", "seats": dict.fromkeys(seats, "")}
    thread = team.helix.call("council.open", **what, **limits)["thread"]
    return {"id": thread, "root_id": "", "channel": team.channel, "by": team.alice}


def leave(team, seat):
    team.site.remove(team.channel, seat)
    room = f"rooms/{team.channel.id}"
    eventually(lambda: seat not in team.helix.tree()[room]["details"].get("seats", [seat]))


def post_with(team, words):
    return eventually(
        lambda: next((p for p in team.said(team.channel) if words in p["message"]), None)
    )


@pytest.mark.parametrize("bo", [silent, lambda _: Fail("bad_request")], ids=["silent", "failing"])
def test_a_seat_with_no_stance_is_asked_twice_more_and_never_counts(team, bo):
    seat_council(team, ada=(brake := Brake(agreeable)), bo=bo)
    opening = convene(team, "ada", "bo")
    until(team, opening, lambda c: seat_in(c, "bo")["turns"] and not seat_in(c, "bo")["working"])
    brake.release()
    council = ended(team, opening)
    assert council["reason"] == "bo did not agree, though asked again"
    assert seat_in(council, "bo")["turns"] == 4  # with the one that the draft woke it for
    assert "reached no agreement" in results(team, opening)[0]["message"]


@pytest.mark.parametrize("trouble", ["stopped", "rate-limited"])
def test_a_seat_that_cannot_run_is_waited_for(team, trouble):
    seat_council(team, bo=lambda _: Fail("rate_limit"))
    if trouble == "stopped":
        team.helix.call("seat.stop", seat="bo")
    opening = convene(team, "ada", "bo")
    eventually(lambda: any(post["seat"] == "bo" for post in team.said(team.channel)))
    council = until(team, opening, resting("ada"))
    assert (council["phase"], seat_in(council, "bo")["agrees"]) == ("open", False)
    seat_council(team)
    team.helix.call("seat.start", seat="bo")
    assert ended(team, opening)["phase"] == "agreed"


@pytest.mark.parametrize(
    ("limit", "reason"),
    [({"turns": 3}, "no turn left"), ({"tokens": 50_000}, "50,000 tokens ran out")],
    ids=["turns", "tokens"],
)
def test_turns_and_tokens_end_it_with_each_seats_dissent(team, limit, reason):
    def stubborn(view):
        action = critic(view)
        return (
            Say("No.", tokens_used=50_000) if view.version and isinstance(action, Say) else action
        )

    seat_council(team, bo=stubborn)
    opening = open_with(team, **limit)
    assert reason in ended(team, opening)["reason"]
    (closing,) = results(team, opening)
    for words in ("no agreement", "version 1", "bo challenges", OBJECTION):
        assert words in closing["message"]
        assert words in closing["document"].replace("Version", "version")


def test_time_ends_it_though_a_seat_is_still_thinking(team):
    seat_council(team, bo=Brake())
    command = "council", "open", team.channel.name, "Shard?", "--seat=ada", "--seat=bo"
    done = team.helix.run(*command, "--minutes=0.005", "--wait")
    assert done.returncode == 1
    assert "no agreement, because its 0.005 minutes ran out" in done.stdout
    assert "bo has taken no stance" in post_with(team, "reached no agreement")["message"]
    team.helix.quiet()


def test_tokens_count_in_mid_turn_and_after_a_pause_has_cut_that_turn(team):
    brake = Brake(when=lambda view: view.calls == 3)

    def reader(view):  # at 110 tokens a request
        return brake(view) if view.calls == 3 else view.use("read")

    seat_council(team, Brake(), ada=reader)
    opening = open_with(team, tokens=600)
    assert brake.reached.wait(60)
    number = council_of(team, opening)["id"]
    team.helix.call("council.pause", council=number)
    counted(team.helix)
    assert council_of(team, opening)["tokens"] == 330
    team.helix.call("council.resume", council=number)
    assert ended(team, opening)["reason"] == "its 600 tokens ran out"


def test_long_news_comes_in_quoted_pages_and_no_move_is_taken_before_the_last(team):
    outcome, brake = 'é"' * 10_000, Brake(lambda view: view.use("read"))

    def hasty(request):
        view = View.of(request)
        if view.seat == "ada":
            assert brake.reached.wait(60)
            return follower(view) if view.version else view.propose(outcome)
        pages[:] = request.tool_results
        return follower(view) if view.calls else brake(view)

    team.helix.config["accounts"]["local"]["context_tokens"] = 200_000
    team.configure()
    pages, team.model.script.council = [], hasty
    until(team, opening := convene(team, "ada", "bo"), resting("ada"))
    brake.release()
    assert ended(team, opening)["phase"] == "agreed"
    assert pages[1].startswith("Refused: read on first.")
    assert "".join(re.findall("(?m)^> (.*)", "\n".join(pages[:2]))) == outcome


def test_the_command_steers_it(team):
    seat_council(team, bo=critic, cy=Brake())
    opening, helix = open_with(team, ("ada", "bo", "cy")), team.helix
    number = until(team, opening, lambda council: council["challenges"])["id"]
    assert OBJECTION in helix.cli("council", "show", number)
    assert ": paused." in helix.cli("council", "pause", number)
    assert "has not finished" in helix.refusal("council", "reopen", number, "Again?")
    assert "(ada, cy)" in helix.cli("council", "remove", number, "@Bo")
    assert "(ada, cy, helix)" in helix.cli("council", "add", number, "helix", "--role=chair")
    assert not helix.cli("council", "close-comments", number, "--json")["takes_comments"]
    assert ": open." in helix.cli("council", "resume", number)
    assert ": cancelled" in helix.cli("council", "cancel", number)
    assert "unresolved" in results(team, opening)[0]["document"]
    assert "by bo (unresolved" in helix.cli("council", "show", number)
    helix.cli("council", "remove", number, "cy")
    assert re.search(rf"council.removed council {number}\b.* removed cy from", helix.log)
    seat_council(team)
    assert ": agreed." in helix.cli("council", "reopen", number, "Again?", "--wait")
    assert "Split the table" in helix.cli("council", "plan", number, "--wait")
    assert team.channel.name in helix.cli("council", "list")
    assert "no council 9999" in helix.refusal("council", "pause", 9999)


def test_the_command_shows_the_difference(team):
    seat_council(team, ada=drafter, bo=critic, cy=Brake())
    number = until(team, open_with(team, ("ada", "bo", "cy")), lambda c: c["difference"])["id"]
    assert f"+{REVISION}" in team.helix.cli("council", "show", number)
    team.helix.call("council.cancel", council=number)


def test_a_message_that_does_nothing_is_told_why_and_voids_no_agreement(team):
    seat_council(team, bo=(brake := Brake()))
    before = until(team, opening := convene(team, "ada", "bo"), resting("ada"))
    for text, why in [
        ("stop", "control word"),
        ("@helix council status", "In its thread"),
        ("@helix council resume", "so already"),
    ]:
        assert why in team.notice(team.say(text, opening), "refused")
    assert seat_in(council_of(team, opening), "ada") == seat_in(before, "ada")
    brake.release()
    ended(team, opening)


def test_an_agreed_council_carries_on_without_a_seat_that_has_left(team):
    seat_council(team)
    number = ended(team, convene(team, "ada", "bo", "cy"))["id"]
    leave(team, "cy")
    assert "`council remove` it" in team.helix.refusal("council", "plan", number)
    team.helix.call("council.remove", council=number, seat="cy")
    assert "(ada, bo): agreed." in team.helix.cli("council", "plan", number, "--wait")


def test_a_council_that_cannot_sit_begins_no_thread(team):
    for seats, why in [("ada", "from 2 to 16"), ("ada adda", "did you mean `ada`")]:
        named = (f"--seat={seat}" for seat in seats.split())
        assert why in team.helix.refusal("council", "open", team.channel.name, "Shard?", *named)
    assert team.said(team.channel) == []


def test_a_refused_order_stays_refused_when_its_author_becomes_an_operator(team):
    seat_council(team)
    ended(team, opening := convene(team, "ada", "bo"))
    eventually(lambda: not any(path.startswith("councils/") for path in team.helix.tree()))
    team.notice(team.say("@helix council reopen Mine.", opening, team.bob), "refused")
    team.name_operators("alice", "bob")
    team.say("@helix council plan", opening)
    assert "Mine." not in until(team, opening, lambda c: c["follow_up"])["follow_up"]
    team.name_operators("alice")
    ended(team, opening, "plan")


def test_its_result_is_posted_though_its_host_has_left_the_room(team):
    seat_council(team, bo=(brake := Brake()))
    until(team, opening := convene(team, "ada", "bo"), resting("ada"))
    post_with(team, "#### Council")
    leave(team, "helix")
    brake.release()
    assert results(team, opening)[0]["seat"] == "ada"


def test_approvals_and_questions_go_to_the_operators_and_make_no_progress_post(team):
    def worker(view):
        return [PROOF, Ask("Which table?")][view.calls] if view.calls < 2 else agreeable(view)

    team.configure(limits={"progress_seconds": 0.001})
    views = seat_council(team, ada=worker, bo=(brake := Brake()))
    opening = open_with(team)
    request = post_with(team, "allows it once")
    assert brake.reached.wait(60)
    assert "@alice" in request["message"]
    ordinary, hold = team.held("@cy")
    team.notice(ordinary, "progress")  # so the council's turn has had its chance
    hold.released.set()
    allow = f"allow {code_of(request)}"
    assert "Only an operator" in team.notice(team.say(allow, opening, team.bob), "refused")
    team.say(allow, opening)
    assert "@alice" in post_with(team, "reply in this thread")["message"]
    team.say("The posts table.", opening)
    brake.release()
    assert ended(team, opening)["phase"] == "agreed"
    assert ANSWER in views["ada"][1].text
    assert "The posts table." in views["ada"][2].text
    in_thread = [post for post in team.said(team.channel) if post["root_id"] == opening["id"]]
    assert not any(":progress" in post["props"]["helix_key"] for post in in_thread)
    team.configure(limits={})


def test_its_turns_draw_on_the_budgets_of_whoever_opened_it(team):
    seat_council(team)
    carol = team.site.person("carol")
    team.name_operators("alice", "carol")
    set_budgets(team.helix, small={"person": "carol", "turns": 1})
    what = {"room": team.channel.name, "question": "Shard?", "seats": {"ada": "", "bo": ""}}
    thread = carol.api("POST", "/actions/council.open", what)["thread"]
    council = ended(team, {"id": thread, "root_id": ""})
    assert (council["phase"], council["opened_by"]) == ("no agreement", "carol")
    post_with(team, "`small` allows 1 turn")
    counted(team.helix)
    assert spent(team.helix, "person", "carol")[0] == 1
    set_budgets(team.helix)


def test_a_private_channels_council_is_for_its_members(team):
    seat_council(team)
    private, dave = team.room("ada", "bo", team.bob, private=True), team.site.person("dave")
    number = ended(team, convene(team, "ada", "bo", channel=private))["id"]
    for path in (f"/councils/{number}", f"/channels/{private.id}/councils"):
        assert "Should we shard?" in team.bob.request("GET", path).text
        assert dave.request("GET", path).status_code == 404
        assert team.site.request(None, "GET", path).status_code == 401
    for action in ("show", "pause", "plan"):
        refused = dave.request("POST", f"/actions/council.{action}", {"council": number})
        assert refused.status_code == 403
