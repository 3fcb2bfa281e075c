"""The operator's page, in Chromium, against the real daemon and a vendor's real program."""

import tomllib

import pytest
from playwright.sync_api import expect

from tests.support.helix import eventually, living
from tests.support.model.script import Hold, Run, Say
from tests.support.talk import new_tag, open_team

ACTIONS = {
    **{name: {} for name in ("status", "tree", "events", "reload", "settings", "usage")},
    **{name: {} for name in ("turn.list", "person.list", "room.list", "request.list")},
    "request.answer": {"code": "abcd", "verdict": "once"},
    **{f"seat.{verb}": {"seat": "helix"} for verb in ("restart", "stop", "start")},
    **{f"turn.{verb}": {"turn": 1} for verb in ("retry", "stop")},
    **{f"person.{verb}": {"name": "bob"} for verb in ("invite", "remove")},
    "council.open": {"room": "general", "question": "Why?", "seats": {"helix": "", "ada": ""}},
    **{f"council.{verb}": {"council": 1} for verb in ("pause", "resume", "cancel", "plan")},
    **{f"council.{verb}": {"council": 1, "seat": "ada"} for verb in ("add", "remove")},
    "council.close_comments": {"council": 1},
    "council.reopen": {"council": 1, "question": "Why?"},
    "room.move": {"room": "general", "target": "town-square"},
    "trace": {"post": "any"},
    "seat.switch": {"seat": "helix", "account": "claude"},
    "account.changed": {"account": "claude"},
    "settings.change": {"key": ["seats", "ada", "tools"], "value": "auto"},
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"helix": {"account": "local"}, "ada": {"account": "claude"}}
    with open_team(tmp_path_factory.mktemp("operator"), seats, chat="built-in") as team:
        yield team


def ask(visitor, seat):
    visitor.enter("general")
    visitor.say(f"@{seat} {(tag := new_tag())}")
    expect(visitor.post(f"answer to {tag}")).to_be_visible()
    return tag


def last_request(team, tag):
    return team.requests({"tag": tag})[-1]


@pytest.mark.exhaustive
def test_a_terminal_is_watched_and_typed_at(visit):
    me = visit()
    tag = ask(me, "ada")
    me.operate("Terminals")
    me.click("ada in general")
    screen = me.page.get_by_role("group", name="terminal in general")
    expect(screen).to_contain_text(f"answer to {tag}")
    screen.click()
    me.page.keyboard.type("onlywatching")

    me.click("Take the keyboard")
    expect(screen).to_contain_text(f"answer to {tag}")
    me.page.keyboard.type("typedbyhand")
    expect(screen).to_contain_text("typedbyhand")
    expect(screen).not_to_contain_text("onlywatching")
    me.page.keyboard.press("Control+]")
    expect(me.page.get_by_text("You have the keyboard")).to_be_hidden()
    ask(me, "ada")


def test_restarting_a_seat_ends_its_program(visit, team):
    me = visit()
    ask(me, "ada")
    programs = team.helix.running("bwrap")
    assert programs
    me.operate("Overview")
    me.click("Restart", me.region("ada"))
    expect(me.region("ada")).to_contain_text("Restarted")
    eventually(lambda: not living(programs))
    me.operate("Events")
    expect(me.page.get_by_role("row", name="seat.restarted")).to_contain_text("ada")
    ask(me, "ada")


def test_a_stopped_seat_shows_its_mailbox_and_answers_when_started(visit):
    me = visit()
    me.operate("Overview")
    me.click("Stop", me.region("helix"))
    expect(me.region("helix")).to_contain_text("stopped")
    me.enter("general")
    me.say(tag := new_tag())
    me.operate("Supervision")
    expect(me.page.get_by_label("root/seats/helix", exact=True)).to_contain_text("mailbox 1")
    me.operate("Overview")
    me.click("Start", me.region("helix"))
    me.enter("general")
    expect(me.post(f"answer to {tag}")).to_be_visible()


def test_the_tree_shows_a_crash_as_it_happens(visit, team):
    me = visit()
    me.operate("Supervision")
    node = me.page.get_by_label("root/chat/reconciler", exact=True)
    expect(node).not_to_contain_text("restart")
    team.helix.crash("chat/reconciler")
    expect(node).to_contain_text("1 restart")
    expect(node).to_contain_text("last exit")


def test_the_brain_is_switched_and_keeps_the_history(visit, team):
    me = visit()
    for account in ("claude", "local"):
        earlier = ask(me, "helix")
        me.operate("Overview")
        me.click("Choose brain")
        me.dialog.get_by_role("radio", name=account).check()
        me.click("Switch", me.dialog)
        expect(me.region("helix")).to_contain_text(f"Brain{account}")
        request = last_request(team, ask(me, "helix"))
        assert (request.vendor, earlier in str(request.body)) == (account, True)


def test_a_turn_is_stopped_retried_and_traced(visit, team):
    me, hold = visit(), Hold(Say("too late"))
    team.model.script.plans[tag := new_tag()] = [hold]
    me.say(tag)
    assert hold.reached.wait(60)
    me.operate("Turns")
    me.click("Stop")
    me.click("Retry")
    me.enter("general")
    me.act_on(me.post(f"answer to {tag}"), "Trace")
    hold.released.set()
    steps = me.region("Trace").get_by_role("listitem")
    expect(steps).to_contain_text(["posted in general", "queued", "retried", f"answer to {tag}"])
    me.page.get_by_text("The prompt", exact=True).last.click()
    expect(me.page.locator("details[open] pre")).to_contain_text(tag)


def test_a_waiting_command_is_shown_as_text_and_denied_or_allowed(visit, team):
    me, command = visit(), "echo '<b>$((6 * 7))</b>\u202e'; expr 6 '*' 7"
    question = team.ask("@helix", *[Run(command)] * 4)
    me.operate("Overview")
    requests, answered = me.region("Waiting for a decision").get_by_role("article"), set()
    for verdict in ("Deny", "Allow once", "Allow for the conversation"):
        (code,) = eventually(
            lambda: {r["code"] for r in team.helix.call("request.list")} - answered
        )
        request = me.page.get_by_role("article", name=f"Request {code}")
        expect(request.locator("pre")).to_have_text(command.replace("\u202e", "<U+202E>"))
        me.click(verdict, request)
        answered.add(code)
    team.answer(question)
    expect(requests).to_be_hidden()
    results = team.requests(question)[-1].tool_results
    assert ["42" in result for result in results] == [False, True, True, True]


def test_a_setting_is_written_and_takes_effect_or_is_refused(visit, team):
    me = visit()
    me.operate("Settings")
    me.region("@helix").get_by_label("Role").fill('You "rhyme".')
    me.click("Save")
    expect(me.region("@helix")).to_contain_text("Saved")
    with me.failing_requests():
        me.region("Limits").get_by_label("Terminals").fill("0")
        me.click("Save")
        expect(me.page.get_by_role("alert")).to_contain_text("greater than 0")
    saved = tomllib.loads(team.helix.home.config_file.read_text())
    assert saved["seats"]["helix"]["role"] == 'You "rhyme".'
    assert "terminals" not in saved.get("limits", {})
    assert 'You "rhyme".' in str(last_request(team, ask(me, "helix")).body)


def test_an_invited_person_joins_and_is_put_out_when_removed(visit):
    me, guest = visit(), visit("somebody")
    me.operate("People")
    me.page.get_by_label("Name").fill("dave")
    me.click("Invite")
    guest.log_in(me.page.get_by_text("#login=").inner_text())
    expect(guest.sidebar.locator("footer")).to_contain_text("dave")
    with guest.failing_requests():
        me.click("Remove", me.page.get_by_role("row", name="dave"))
        me.click("Remove", me.dialog)
        expect(guest.page.get_by_role("heading", name="Log in to Helix")).to_be_visible()


def test_a_person_who_is_no_operator_sees_no_controls_and_is_refused_each(visit):
    bob = visit("bob")
    answer = bob.post(f"answer to {ask(bob, 'ada')}")
    answer.hover()
    expect(answer.get_by_role("button", name="React")).to_be_visible()
    expect(answer.get_by_role("button", name="Trace")).to_be_hidden()
    expect(bob.sidebar.get_by_role("link", name="Operator", exact=True)).to_be_hidden()
    bob.page.evaluate("location.hash = '#/operator/settings'")
    bob.page.reload()
    expect(bob.box).to_be_visible()

    with bob.failing_requests():
        statuses = {a: bob.fetch("POST", f"actions/{a}", body)[0] for a, body in ACTIONS.items()}
    assert statuses == dict.fromkeys(ACTIONS, 403)
    for typing in (False, True):
        (refusal,) = bob.listen("terminal", seat="ada", room="general", typing=typing)
        assert "operator" in refusal["error"]
