"""A work order's panel, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.crew import Crew, at_rest, open_project, start
from tests.support.model.script import Hold, Say
from tests.support.repositories import git
from tests.support.talk import open_team

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": "local", "tools": "auto"} for name in ("helix", "ada")}
    directory = tmp_path_factory.mktemp("orders")
    with open_team(directory, seats, chat="built-in", limits={"order_rounds": 0}) as team:
        room = team.room(*seats, private=True)
        team.helix.trace(team.say("Hello", channel=room))
        team.source, _ = open_project(team, "shop", room=room)
        yield team


def phase(visitor, title):
    return visitor.page.get_by_role("listitem", name=title, exact=True)


def test_an_order_is_started_followed_sent_back_and_merged_as_shown(visit, team):
    crew, hold, me = Crew(team), Hold(Say(HOSTILE)), visit()
    crew.instead["architect"] = lambda _: hold
    crew.commands |= {"note it": "echo TODO > note.txt", "finish it": "echo finished > note.txt"}
    me.operate("Orders")
    me.click("New order")
    me.dialog.get_by_label("Request").fill("note it")
    me.click("Start", me.dialog)
    expect(phase(me, "Architect")).to_contain_text("running")
    expect(phase(me, "Engineer")).to_contain_text("waiting")
    hold.released.set()

    state, file = me.page.get_by_role("status"), me.page.get_by_role("group", name="note.txt")
    expect(state).to_contain_text("Mind that the Reviewer holds it")
    expect(phase(me, "Architect")).to_contain_text(HOSTILE)
    expect(file).to_contain_text("TODO")
    me.click("Merge")
    expect(me.dialog.get_by_role("button", name="Merge anyway")).to_be_visible()
    me.click("Cancel", me.dialog)

    crew.instead["reviewer"] = lambda _: Say("No verdict from me.")
    me.click("Revise")
    me.dialog.get_by_role("textbox").fill("finish it")
    me.click("Send back", me.dialog)
    expect(state).to_contain_text("it has not been reviewed")
    del crew.instead["reviewer"]
    me.click("Resume")
    expect(state).to_contain_text("ready")
    expect(phase(me, "Reviewer")).to_contain_text("ship")
    expect(state).to_contain_text("Nothing is merged")
    expect(file).to_contain_text("finished")
    me.click("Merge")
    me.click("Merge", me.dialog)
    expect(state).to_contain_text("merged")
    assert "note.txt" not in git(team.source, "ls-tree", "trunk")
    me.click("Push")
    me.click("Push", me.dialog)
    expect(state).to_contain_text("trunk was pushed")
    assert git(team.source, "show", "trunk:note.txt") == "finished"


@pytest.mark.exhaustive
def test_a_member_reads_the_order_beside_its_channel_and_a_stranger_does_not(visit, team):
    Crew(team)
    order = at_rest(team, start(team, "shop", "write read.txt"))
    sam, me = visit("sam", **PHONE), visit()
    with sam.failing_requests():
        for path in (f"orders/{order['id']}", f"orders/{order['id']}/diff"):
            assert "there is no order" in sam.fetch("GET", path, None)[1]["error"]

    assert me.fetch("PUT", f"channels/{order['channel']}/members/sam", None)[0] == 200
    sam.page.goto(f"{sam.page.url.partition('#')[0]}#/channel/{order['channel']}")
    sam.click(f"Order {order['id']}")
    expect(phase(sam, "Reviewer")).to_contain_text("ship")
    expect(sam.region("Order").get_by_role("group", name="read.txt")).to_be_visible()
    expect(sam.page.get_by_role("group", name="Steering")).to_have_count(0)
