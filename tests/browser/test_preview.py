"""A work order's preview, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.crew import Crew, open_project
from tests.support.previews import app, ready_order, show
from tests.support.talk import open_team

_TALK = """() => new Promise((resolve) => {
    const socket = new WebSocket(`ws://${location.host}/`), heard = [];
    socket.onopen = () => socket.send("again");
    socket.onmessage = (event) => heard.push(event.data) === 2 && resolve(heard);
    window.hungUp = new Promise((then) => (socket.onclose = () => then(true)));
})"""
_REACHES = "(url) => fetch(url, { mode: 'no-cors' }).then(() => true, () => false)"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"helix": {"account": "local", "tools": "auto"}}
    directory = tmp_path_factory.mktemp("preview")
    with open_team(directory, seats, chat="built-in", preview={"port": 0}) as team:
        team.name_operators("alice")
        yield team


@pytest.mark.exhaustive
def test_a_member_follows_the_link_and_the_app_is_kept_apart(team, visit):
    Crew(team)
    open_project(team, "shop", app())
    link = show(team, order := ready_order(team, "shop"))
    alice = visit("alice")
    context = alice.page.context
    hosts = ("localhost", "127.0.0.1")
    context.add_cookies([{"name": "chat", "value": "1", "url": f"http://{h}"} for h in hosts])
    alice.page.goto(f"{team.helix.url}/#/channel/{order.id}")
    with context.expect_page() as opened:
        alice.channel.get_by_role("link", name=link).click()
    page = opened.value

    expect(page.get_by_role("heading")).to_have_text("This preview needs a login")
    alice.say(page.locator("code").inner_text())
    expect(page.get_by_role("heading")).to_have_text("The till")
    assert page.evaluate(_TALK) == ["hello", "again"]

    assert page.evaluate("[document.cookie, localStorage.length, opener]") == ["", 0, None]
    page.evaluate("document.cookie = 'own=1'; document.cookie = 'wide=1; domain=localhost'")
    assert page.evaluate("fetch('/seen').then((r) => r.json())")["headers"]["cookie"] == "own=1"
    assert [cookie["name"] for cookie in context.cookies("http://localhost")] == ["chat"]
    assert not page.evaluate(_REACHES, f"{team.helix.url}/api/state")

    alice.say("@helix order preview --stop")
    expect(alice.post("alice stopped it")).to_be_visible()
    assert page.evaluate("hungUp")
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("There is no preview here")
