"""A room begun in the built-in chat goes on in Mattermost, and can come back."""

import threading

import pytest

from tests.support.helix import eventually
from tests.support.model.script import Fail
from tests.support.spending import spent
from tests.support.talk import Team, open_team

SEATS = {"helix": "local", "claude": "claude", "codex": "codex", "gemini": "gemini"}


@pytest.fixture(scope="module")
def teams(tmp_path_factory, site):
    seats = {name: {"account": account} for name, account in SEATS.items()}
    with open_team(tmp_path_factory.mktemp("moving"), seats, chat="built-in") as before:
        helix = before.helix
        assert "run `helix init`" in helix.refusal("room", "move", "general", "anywhere")
        helix.site = site
        after = Team(helix)
        helix.cli(*helix.init_args(after.channel), "--url", site.url, "--brain", "local")
        helix.until(lambda now: now["chat"]["url"] == site.url and now["healthy"])
        yield before, after


def listed(team, channel):
    eventually(lambda: channel.id in team.helix.cli("room", "list"))
    return channel


def move(team, room, target, *options):
    said = team.helix.cli("room", "move", room.name, listed(team, target).name, *options)
    team.helix.quiet()
    return said


def provider_ids(team, question):
    return {turn["seat"]: turn["provider_id"] for turn in team.helix.trace(question)["turns"]}


@pytest.mark.exhaustive
def test_every_provider_goes_on_with_the_same_conversation(teams):
    before, after = teams
    everyone = " ".join(f"@{seat}" for seat in SEATS)
    opening = before.ask(everyone)
    before.answers(opening, 4)
    unseen, trial = before.ask("@alice a remark"), after.ask("@claude trying you out")
    after.answer(trial)

    assert "@gemini goes on with the same conversation" in move(
        after, before.channel, after.channel
    )

    question = after.ask(everyone)
    after.answers(question, 4)
    assert provider_ids(after, question) == provider_ids(before, opening)
    assert spent(after.helix, "room", after.channel.name) == (9, 900, 90, 0)
    assert spent(after.helix, "room", before.channel.name) == (0, 0, 0, 0)
    for request in after.requests(question):
        assert opening["tag"] in str(request.prompts[:-1])
        assert unseen["tag"] in request.prompt
        assert trial["tag"] in request.prompt
    (note,) = (post for post in after.said(after.channel) if "has moved here" in post["message"])
    history = after.alice.download(note["file_ids"][0]).decode()
    assert history.count(f"> answer to {opening['tag']}") == 4
    assert "has moved to" in before.said(before.channel)[-1]["message"]

    after.helix.stop()
    after.helix.up()
    assert after.answer(after.ask("anyone?"))["seat"] == "helix"
    assert not after.helix.trace(opening)["deleted"]
    assert len(before.requests(opening)) == 4


def test_the_old_room_starts_afresh_and_its_deletions_follow(teams):
    before, after = teams
    old, new = before.room("helix"), after.room("helix")
    failed = before.ask("@helix", Fail("server"), channel=old)
    before.notice(failed, "failed")
    regretted = before.ask("@alice forget this", channel=old)
    move(after, old, new)
    secret = after.ask("@helix", channel=new)
    after.answer(secret)
    assert secret["tag"] not in before.prompt(before.ask("@helix", channel=old))
    before.alice.delete(regretted)
    eventually(lambda: after.helix.trace(regretted)["deleted"])
    turn = after.helix.trace(failed)["turns"][0]["id"]
    assert "has moved" in after.helix.refusal("turn", "retry", turn)


def test_a_running_turn_is_answered_where_it_was_asked_and_a_room_can_come_back(teams):
    before, after = teams
    old, new = before.room("helix", "codex"), after.room("helix")
    before.answer(before.ask("@codex", channel=old))
    running, hold = before.under_way("helix", channel=old)
    threading.Timer(1, hold.released.set).start()
    assert "@codex will go on with its own once it is invited" in move(after, old, new)
    assert len(before.responses(running)) == 1

    there = after.ask("@helix", channel=new)
    after.answer(there)
    move(after, new, old, "--to", "built-in")
    back = before.ask("@helix", channel=old)
    before.answer(back)
    assert provider_ids(before, back) == provider_ids(before, running)
    assert there["tag"] in str(before.requests(back)[-1].prompts[:-1])
    assert len(before.requests(running)) == len(after.requests(there)) == 1


def test_a_thread_deleted_in_mattermost_goes_whole_from_where_it_has_moved(teams):
    before, after = teams
    old, new = after.room("helix"), before.room("helix")
    root = after.ask("@alice a topic", channel=old)
    reply = after.ask("@helix", channel=old, root=root)
    after.answer(reply)
    move(after, listed(after, old), new, "--to", "built-in")
    after.answer(after.ask("@helix", channel=old))  # so the old room has caught up
    after.alice.delete(root)
    eventually(lambda: after.helix.trace(root)["deleted"])
    assert after.helix.trace(reply)["deleted"]


def test_a_move_is_not_made_twice(teams):
    before, after = teams
    old, new = before.room("helix"), after.room("helix")
    before.answer(before.ask("@helix", channel=old))
    move(after, old, new)
    after.helix.trace(before.said(old)[-1])  # the farewell, which is no history
    assert "no history to move" in after.helix.refusal("room", "move", old.name, new.name)


def test_a_wrong_move_is_named(teams):
    before, after = teams
    before.answer(before.ask("hello", channel=before.alice.direct("helix")))
    for room, target, why in [
        ("genral", after.channel.name, "did you mean `general`?"),
        ("general", "nowhere", "with a seat in it"),
        ("@alice", after.channel.name, "a channel moves to a channel"),
    ]:
        assert why in after.helix.refusal("room", "move", room, target)


def test_a_room_keeps_its_project_and_its_conversation_there(teams):
    before, after = teams
    helix, old, new = after.helix, before.room("helix"), after.room("helix")
    for name, team, room in (("shop", before, old), ("blog", after, new)):
        helix.call("workspace.create", name=name)
        helix.call("workspace.attach", name=name, room=listed(team, room).id)
    before.answer(opening := before.ask("@helix", channel=old))
    assert "detach the target" in helix.refusal("room", "move", old.name, new.name)
    helix.call("workspace.detach", room=new.id)

    move(after, old, new)

    assert new.id in [each["id"] for each in helix.call("workspace.show", name="shop")["channels"]]
    after.answer(question := after.ask("unaddressed", channel=new))
    assert provider_ids(after, question) == provider_ids(before, opening)
