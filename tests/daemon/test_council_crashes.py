"""A council goes on through kill -9 at each of its steps, and through an actor's crash."""

import pytest

from tests.support.council import (
    Brake,
    convene,
    debate,
    ended,
    posted_once,
    resting,
    results,
    seat_council,
    silent,
    status_shows,
    until,
)
from tests.support.helix import eventually
from tests.support.talk import open_team

NAMES = ["ada", "bo", "cy", "di"]
SEATS = {name: {"account": "local"} for name in NAMES}
DEBATED = "Opened Woken Found Proposed Challenged Withdrew Agreed Rested Closed Reopened"
STEERED = "Commented Added Removed Paused Resumed CommentsClosed Cancelled GaveUp"
CLIENTS = {
    "mattermost": ("chat.mattermost.client", "Mattermost"),
    "built-in": ("chat.builtin.client", "BuiltIn"),
}
on_mattermost = pytest.mark.parametrize("chat", ["mattermost"], indirect=True)
before_and_after = pytest.mark.parametrize("when", ["before", "after"])


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    with open_team(tmp_path_factory.mktemp("crashes"), SEATS, chat=chat) as team:
        team.name_operators("alice")
        yield team


@pytest.fixture
def die_at(team):
    """The test fails unless the daemon did die."""
    team.channel, first = team.room(*NAMES), team.helix.process

    def arm(module, name, when, holding=""):
        where = {"module": f"helix_actors.{module}", "name": name, "holding": holding}
        team.helix.call("test.die_at", **where, when=when, skip=0)

    yield arm
    assert first.returncode == -9
    for seat in NAMES:  # or each start would read one more room
        team.site.remove(team.channel, seat)


def steer(team):
    """Every order, and an end without agreement: each carried out and posted once."""
    views = seat_council(team, bo=(brake := Brake(silent)))
    opening = convene(team, "ada", "bo")
    until(team, opening, resting("ada"))
    team.say("Mind the backups.", opening)
    until(team, opening, lambda c: "backups" in views["ada"][-1].text and resting("ada")(c))
    orders = ["add @cy", "remove @cy", "pause", "resume", "close comments", "cancel", "reopen Why?"]
    for order in orders:
        team.say(f"@ada council {order}", opening)
    until(team, opening, lambda council: council["follow_up"])
    brake.release()
    assert ended(team, opening)["reason"] == "bo did not agree, though asked again"
    cancelled, given_up = results(team, opening, 2)
    assert "was cancelled" in cancelled["message"]
    status_shows(team, opening, ": no agreement")
    said = "\n".join(post["message"] for post in posted_once(team, opening))
    for act in ("added", "removed", "paused", "resumed", "closed", "cancelled", "reopened"):
        assert said.count(f"alice {act}") == given_up["document"].count(f"alice {act}") == 1
    assert views["ada"][-1].text.count("backups") == 1


@on_mattermost
@pytest.mark.parametrize("when", [pytest.param("before", marks=pytest.mark.exhaustive), "after"])
@pytest.mark.parametrize("event", [*DEBATED.split(), *STEERED.split()])
@pytest.mark.sweep(7)
def test_killed_at_each_kind_of_event(team, die_at, event, when):
    die_at("store.minutes", "add", when, f"event={event}(")
    debate(team, NAMES) if event in DEBATED.split() else steer(team)


@before_and_after
@pytest.mark.sweep(4)
def test_killed_at_the_closing_post(team, chat, die_at, when):
    module, client = CLIENTS[chat]
    die_at(module, f"{client}.send", when, "has agreed")
    debate(team, NAMES)


@on_mattermost
@pytest.mark.parametrize(
    "step",
    [
        ("store.posts", "capture", "after", "is_for_council=True"),
        ("store.minutes", "publish", "before"),
        ("store.minutes", "publish", "after"),
        ("chat.mattermost.client", "Mattermost.send", "after", ":council-result-"),
        ("chat.mattermost.client", "Mattermost.upload", "after"),
        ("chat.mattermost.client", "Mattermost.send", "after", ":council-status:"),
        ("chat.mattermost.client", "Mattermost.edit", "before", ": agreed"),
    ],
    ids=lambda step: step[1],
)
@pytest.mark.sweep(4)
def test_killed_between_its_events(team, die_at, step):
    die_at(*step)
    debate(team, NAMES)


@on_mattermost
@pytest.mark.parametrize(
    ("module", "name", "holding"),
    [
        ("posts", "capture", "is_for_council=True"),
        ("minutes", "add", "event=Woken("),
        ("minutes", "publish", ""),
    ],
)
def test_an_actor_that_crashes_after_a_commit_loses_no_hint(team, module, name, holding):
    team.channel, helix = team.room(*NAMES), team.helix
    crashes = helix.log.count("an injected fault")
    where = {"module": f"helix_actors.store.{module}", "name": name, "holding": holding}
    helix.call("test.die_at", **where, when="after", skip=0, lethal=False)
    seat_council(team)
    results(team, convene(team, "ada", "bo"))
    assert helix.log.count("an injected fault") > crashes
    eventually(lambda: "'room': 'council-" not in str(helix.tree()["seats"]))
