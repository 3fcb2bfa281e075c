"""The council builder and the live panel, in Chromium, against the real daemon."""

import hashlib
import threading

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.council import agreeable, council_of, ended, follower, seat_council
from tests.support.helix import eventually
from tests.support.model.script import Hold, Say
from tests.support.talk import open_team

FIRST = "**Do not shard yet.**\n\n- Partition `posts` by month.\n- Look again next year."
SECOND = FIRST.replace("next year", "at 500 GB, or when p95 reads pass 50 ms")
FINDING = "`posts` holds 41 GB, and nine reads in ten touch only the last month."
OBJECTION = "“Next year” is no trigger. Name a figure that we can alert on."
HOSTILE = '<img src=x onerror="window.ran = 1"><script>window.ran = 1</script>'


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": "local"} for name in ("helix", "ada", "bo")}
    with open_team(tmp_path_factory.mktemp("council"), seats, chat="built-in") as team:
        yield team


class Debate:
    """ada drafts, bo challenges, ada revises and bo agrees. Each waits for the test's word."""

    def __init__(self, team, first=FIRST, second=SECOND, finding=FINDING, objection=OBJECTION):
        self.first, self.second, self.finding, self.objection = first, second, finding, objection
        self.challenge, self.revise, self.relent = (threading.Event() for _ in range(3))
        seat_council(team, default=follower, ada=self.ada, bo=self.bo)

    def ada(self, view):
        if not view.version:
            return view.propose(self.first)
        if view.version == 1 and "bo: challenges" in view.text:
            return Hold(view.propose(self.second), released=self.revise)
        return agreeable(view)

    def bo(self, view):
        if finding := self.finding:
            self.finding = None
            return view.use("finding", text=finding)
        if view.version == 1 and not view.stance.startswith("challenges"):
            return Hold(view.use("challenge", text=self.objection), released=self.challenge)
        if view.version == 2 and not view.agrees:
            return Hold(view.agree(), released=self.relent)
        return Say("I will wait for the next draft.")


def new_room(team, *seats):
    room = team.room(*seats)

    def seated():
        return [each["seats"] for each in team.helix.call("room.list") if each["id"] == room.id]

    eventually(lambda: seated() == [sorted(seats)])
    return room


def open_council(team, room):
    """Returns the post that its thread hangs from."""
    seats = {"ada": "", "bo": ""}
    council = team.helix.call("council.open", room=room.id, question="Shard?", seats=seats)
    return {"id": council["thread"], "root_id": "", "channel": room, "by": team.alice}


def seat(visitor, name):
    return visitor.region("Seats").get_by_role("listitem", name=name, exact=True)


def verdict(visitor):
    return visitor.page.locator(".hx-council").get_by_role("status")


def test_a_council_is_built_from_a_draft_watched_to_its_close_and_asked_for_a_plan(visit, team):
    room, debate = new_room(team, "helix", "ada", "bo"), Debate(team)
    team.use("publish", channel=room, path="schema.sql", content="create table posts ();")
    me = visit()
    me.enter(room.name)
    me.box.fill(question := "Should we shard the posts table?")
    me.click("Council")
    expect(me.dialog.get_by_label("Question")).to_have_value(question)
    me.dialog.get_by_role("checkbox", name="bo").check()
    me.dialog.get_by_label("Role of bo").fill("the sceptic")
    me.dialog.get_by_role("checkbox", name="schema.sql").check()
    expect(me.dialog.get_by_label("Minutes")).to_have_attribute("placeholder", "60")
    me.dialog.get_by_label("Turns a seat").fill("9")
    with me.failing_requests():
        me.click("Open the council")
        expect(me.dialog.get_by_role("alert")).to_contain_text("from 2 to 16 seats")
    me.dialog.get_by_role("checkbox", name="ada").check()
    me.click("Open the council")

    expect(me.post(question, me.thread)).to_be_visible()
    expect(me.thread.get_by_role("textbox")).to_be_focused()
    expect(me.region("Question")).to_contain_text("With schema.sql")
    expect(me.region("Limits")).to_contain_text("of 9")
    expect(me.region("Findings")).to_contain_text("41 GB")
    expect(seat(me, "ada")).to_contain_text("agrees with version 1")
    expect(seat(me, "bo")).to_have_text("Bbo the scepticat work has taken no stance")

    debate.challenge.set()
    expect(me.region("Open challenges")).to_contain_text(OBJECTION)
    expect(verdict(me)).to_contain_text("0 of 2 seats")

    debate.revise.set()
    outcome = me.region("Outcome")
    expect(outcome).to_contain_text("Version 2 by ada not yet agreed")
    expect(outcome).to_contain_text(hashlib.sha256(SECOND.encode()).hexdigest()[:12])
    expect(outcome.get_by_role("deletion")).to_have_text("-- Look again next year.")
    expect(outcome.get_by_role("insertion")).to_contain_text("at 500 GB")

    debate.relent.set()
    expect(verdict(me)).to_have_text("Agreed Every seat agrees with version 2.")
    expect(me.region("Open challenges")).to_be_hidden()
    expect(me.region("Past challenges")).to_contain_text("settled by its author's agreement")

    seat_council(team)
    me.click("Make a plan")
    expect(verdict(me)).to_contain_text("Every seat agrees with version 3.")
    expect(me.region("Plan").get_by_role("listitem").first).to_contain_text("Split the table")
    me.click("Remove bo")
    me.click("Remove", me.dialog)
    expect(seat(me, "bo")).to_be_hidden()
    expect(verdict(me)).to_contain_text("Agreed")

    me.thread.get_by_role("textbox").press("Escape")
    expect(me.box).to_be_empty()
    expect(me.post(question).locator(".council-link")).to_contain_text("Agreed")


def test_a_member_on_a_phone_follows_it_without_controls_and_html_stays_text(visit, team):
    room = new_room(team, "ada", "bo")
    debate = Debate(team, f"1 {HOSTILE}", f"2 {HOSTILE}", HOSTILE, HOSTILE)
    debate.challenge.set()
    debate.revise.set()
    bob = visit("bob", **PHONE)
    bob.click("Show the channels")
    bob.enter(room.name)
    expect(bob.channel.get_by_role("button", name="Council")).to_be_hidden()
    opening = open_council(team, room)
    bob.page.get_by_role("navigation", name="Going on").get_by_role("link", name="Shard?").click()

    panel = bob.region("Council")
    expect(panel.get_by_role("insertion")).to_have_text(f"+2 {HOSTILE}")
    for part in ("Outcome", "Findings", "Open challenges"):
        expect(bob.region(part).locator(".markdown")).to_contain_text(HOSTILE)
    expect(panel.locator("img, script")).to_have_count(0)
    assert bob.page.evaluate("window.ran") is None
    expect(panel.get_by_role("group", name="Steering")).to_be_hidden()
    expect(panel.get_by_role("button", name="Remove")).to_have_count(0)
    assert panel.bounding_box()["width"] == PHONE["viewport"]["width"]

    bob.click("Thread")
    expect(panel).to_be_hidden()
    bob.click(f"Council {council_of(team, opening)['id']}", bob.thread)
    debate.relent.set()
    expect(verdict(bob)).to_contain_text("Every seat agrees")


@pytest.mark.exhaustive
def test_an_operator_steers_from_the_operators_page(visit, team):
    room, debate = new_room(team, "helix", "ada", "bo"), Debate(team)
    debate.challenge.set()
    me = visit()
    me.operate("Councils")
    me.click("New council")
    me.dialog.get_by_label("Question").fill("Tabs or spaces?")
    me.dialog.get_by_role("combobox", name="Room").select_option(label=room.name)
    for name in ("ada", "bo"):
        me.dialog.get_by_role("checkbox", name=name).check()
    me.click("Open the council")
    expect(me.post("Tabs or spaces?", me.thread)).to_be_visible()
    expect(me.region("Open challenges")).to_be_visible()

    me.operate("Councils")
    me.click("Show", me.page.get_by_role("row", name="Tabs or spaces?"))
    me.click("Pause")
    expect(verdict(me)).to_contain_text("Paused")
    me.click("Add a seat")
    me.dialog.get_by_label("Role").fill("the clerk")
    me.click("Add", me.dialog)
    expect(seat(me, "helix")).to_contain_text("the clerk")
    me.click("Close comments")
    me.click("Close comments", me.dialog)
    expect(verdict(me)).to_contain_text("Comments are closed.")
    me.click("Resume")
    expect(verdict(me)).to_contain_text("In session")
    me.click("Cancel the council")
    me.click("End it")
    expect(verdict(me)).to_have_text(f"Cancelled It ended because {me.name} cancelled it.")

    me.click("Remove bo")
    me.click("Remove", me.dialog)
    expect(me.region("Past challenges")).to_contain_text("unresolved")
    seat_council(team)
    me.click("Reopen")
    me.dialog.get_by_label("Follow-up").fill("And without bo?")
    me.click("Reopen", me.dialog)
    expect(me.region("Question")).to_contain_text("And without bo?")
    expect(verdict(me)).to_contain_text("Every seat agrees")


def test_no_agreement_does_not_look_like_agreement(visit, team):
    room = new_room(team, "ada", "bo")
    seat_council(team, bo=lambda view: Say("I would rather not say."))
    council = ended(team, open_council(team, room))
    me = visit()
    me.enter(room.name)
    me.post("Shard?").get_by_role("link", name=f"Council {council['id']} No agreement").click()
    expect(verdict(me)).to_contain_text("No agreement It ended because bo did not agree")
    expect(me.region("Outcome")).to_contain_text("by ada not agreed")
    expect(seat(me, "ada")).to_contain_text("agrees with version 1")
    expect(me.region("Council").locator("[data-tone=good]")).to_have_count(0)
    expect(me.page.get_by_role("button", name="Make a plan")).to_be_hidden()
