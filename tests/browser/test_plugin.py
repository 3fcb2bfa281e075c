"""The built plugin, in Chromium, loaded as Mattermost loads it, against the real daemon."""

import gzip
import re
from contextlib import suppress
from functools import partial

import httpx2
import pytest
from playwright.sync_api import expect

from tests.browser.host import Member, open_hosted_team
from tests.browser.test_council import OBJECTION, Debate, new_room, seat, verdict
from tests.support import crew
from tests.support.helix import eventually
from tests.support.mattermost.server import StandIn
from tests.support.model.script import Use
from tests.support.talk import new_tag

HOSTILE = '<img src=x onerror="window.ran = 1">'
PANEL = "Councils and work orders"


def on_each_react(usual):
    marks = {version: [pytest.mark.exhaustive] * (version != usual) for version in (17, 18, 19)}
    return pytest.mark.parametrize("react", [pytest.param(n, marks=m) for n, m in marks.items()])


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": "local", "tools": "auto"} for name in ("helix", "ada", "bo")}
    seats["cy"] = {"account": "claude"}
    with open_hosted_team(tmp_path_factory.mktemp("plugin"), seats) as team:
        yield team


@pytest.fixture
def visit(chromium, team):
    """No page may log an error."""
    members = []

    def visit(person=None, channel=None, prepare=None, **options):
        members.append(member := Member(chromium.new_context()))
        member.page.clock.install()
        if prepare:
            prepare(member.page)
        member.open(person or team.alice, channel or team.channel, **options)
        return member

    yield visit
    for member in members:
        member.page.context.close()
    assert [error for member in members for error in member.errors] == []


def plant(team, *rooms, **options):
    team.helix.call("workspace.create", name=(name := new_tag()), **options)
    for room in rooms:
        team.helix.call("workspace.attach", name=name, room=room.id)
    return name


def soon(member, check):
    """Polls until the check passes."""

    def probe():
        member.poll()
        with suppress(AssertionError):
            check(timeout=500)
            return True

    eventually(probe)


def test_the_tree_takes_its_channels_out_of_the_flat_list_and_leads_to_them(visit, team):
    first, second, secret = new_room(team, "ada"), new_room(team, "ada"), new_room(team, "ada")
    project = plant(team, first, second, secret, parent=(system := plant(team, kind="system")))
    sam = team.site.person()
    for room in (team.channel, first, second):
        team.site.add(room, sam)
    sam.direct("alice")
    team.site.admin.api("PUT", f"/channels/{first.id}/patch", {"display_name": HOSTILE})
    me = visit(sam)
    expect(me.tree.locator(".hx-tree-row")).to_have_count(4)
    expect(me.row(system).locator("+ ul").get_by_title(project)).to_be_visible()
    expect(me.listed(second.name)).to_be_hidden()
    expect(me.listed(team.channel.name)).to_be_visible()
    expect(me.listed("A direct message")).to_be_visible()
    late = f'<li class="SidebarChannel"><a id="sidebarItem_{second.name}">Drawn later</a></li>'
    me.flat_list.evaluate("(list, row) => list.insertAdjacentHTML('beforeend', row)", late)
    expect(me.listed("Drawn later")).to_be_hidden()
    expect(me.page.get_by_role("button", name=re.compile("^(Operator|Council)$"))).to_have_count(0)

    me.row(HOSTILE).click()
    expect(me.title).to_have_text(HOSTILE)
    expect(me.row(HOSTILE)).to_have_attribute("aria-current", "page")
    _, hold = team.under_way("ada", channel=second)
    expect(me.row(second.name).get_by_role("img", name="unread")).to_be_visible()
    soon(me, expect(me.row(second.name).get_by_role("img", name="ada is working")).to_be_visible)
    expect(me.sidebar.get_by_title("ada: working")).to_be_visible()
    hold.released.set()
    team.say(f"@{sam.name}, look", channel=second)
    expect(me.row(second.name).get_by_role("img", name="1 mention")).to_be_visible()
    me.page.keyboard.press("ArrowLeft")
    me.page.keyboard.press("Space")
    expect(me.row(project).get_by_role("img", name="unread")).to_be_visible()

    me.click("Also list these channels below")
    me.page.reload()
    expect(me.row(project)).to_have_attribute("aria-expanded", "false")
    expect(me.listed(second.name)).to_be_visible()
    me.click("Also list these channels below")
    expect(me.listed(second.name)).to_be_hidden()
    me.click("Disable plugins")
    expect(me.listed(second.name)).to_be_visible()
    assert me.page.evaluate("window.ran") is None


@pytest.mark.parametrize(("options", "marks"), [({}, 0), ({"flatThreads": 1}, 1)])
def test_a_reply_makes_a_channel_unread_unless_threads_are_collapsed(visit, team, options, marks):
    plant(team, quiet := new_room(team, "ada"), later := new_room(team, "ada"))
    root = team.say("Hello", channel=quiet)
    me = visit(**options)
    team.say("A reply", root=root)
    team.say("A post", channel=later)
    expect(me.row(later.name).get_by_role("img", name="unread")).to_be_visible()
    expect(me.row(quiet.name).get_by_role("img", name="unread")).to_have_count(marks)


@on_each_react(usual=18)
def test_a_council_is_built_from_the_draft_and_watched_to_its_close(visit, team, react):
    room, debate = new_room(team, "helix", "ada", "bo"), Debate(team)
    team.site.add(room, sam := team.site.person())
    me, member = visit(channel=room, react=react), visit(sam, room, react=react)
    assert me.page.evaluate("React.version").startswith(f"{react}.")
    me.box.fill(question := "@ada @bo Should we shard the posts table?")
    me.click("Council")
    expect(me.dialog.get_by_label("Question")).to_have_value(question)
    expect(me.dialog.get_by_role("checkbox", checked=True)).to_have_count(2)
    me.dialog.get_by_label("Role of bo").press_sequentially("the sceptic")
    me.click("Open the council")
    expect(seat(me, "bo")).to_contain_text("the sceptic")
    expect(me.box).to_be_empty()
    expect(me.dialog).to_be_hidden()

    member.page.get_by_role("article").get_by_role("button", name="In session").click()
    expect(seat(member, "ada")).to_contain_text("agrees with version 1")
    expect(me.panel.get_by_role("button", name="Pause")).to_be_visible()
    expect(member.panel.get_by_role("button", name="Pause")).to_have_count(0)
    member.page.clock.pause_at(member.page.evaluate("Date.now() / 1000 + 60"))  # no polling now
    debate.challenge.set()
    expect(member.region("Open challenges")).to_contain_text(OBJECTION)
    debate.revise.set()
    debate.relent.set()
    for each in (me, member):
        expect(verdict(each)).to_have_text("Agreed Every seat agrees with version 2.")
    expect(me.panel.get_by_role("heading", name="Outcome")).to_have_css("font-size", "13px")
    expect(me.page.get_by_role("article").first.locator(".markdown")).to_have_css(
        "max-width", "none"
    )

    me.click("All councils")
    me.region("Councils").get_by_role("button", name=re.compile("Agreed.*shard")).click()
    me.click("Thread")
    expect(me.page).to_have_url(re.compile("/pl/"))


def test_an_orders_channel_has_its_panel(visit, team):
    crew.Crew(team)
    crew.open_project(team, "shop", room=new_room(team, "helix", "ada", "bo"))
    order = crew.at_rest(team, crew.start(team, "shop", "write read.txt"))
    me = visit()
    me.tree.locator("[data-kind=order] + ul").get_by_role("link").click()
    me.click(PANEL)
    expect(me.panel.get_by_role("heading", name=f"Order {order['id']}")).to_be_visible()
    expect(me.region("Order").get_by_role("group", name="read.txt")).to_be_visible()
    expect(me.panel.get_by_role("button", name="Merge")).to_be_visible()


def attach(member, *names):
    files = [{"name": name, "mimeType": "text/plain", "buffer": name.encode()} for name in names]
    member.page.get_by_label("Attach").set_input_files(files)


def test_a_file_is_for_its_message_only_until_somebody_chooses_the_library(visit, team):
    room = new_room(team, "ada")
    me = visit(channel=room, react=17)

    def library():
        return sorted(each["name"] for each in team.helix.call("document.list", room=room.id))

    attach(me, "a.txt", "b.txt")
    me.click("This message only")
    me.click("Add to the library", me.dialog.get_by_role("group", name="b.txt"))
    me.click("Done")
    expect(me.page.get_by_role("button", name="1 for the library")).to_be_visible()
    me.click("Send")
    other, kept = (me.page.get_by_role("group", name=name) for name in ("a.txt", "b.txt"))
    expect(kept).to_contain_text("Version 1, in the library")
    expect(other.get_by_role("button", pressed=True)).to_have_text("This message only")
    assert library() == ["b.txt"]
    me.click("Add to the library", other)
    expect(other).to_contain_text("Version 1, in the library")
    assert library() == ["a.txt", "b.txt"]


def test_the_buttons_leave_with_the_seat_and_a_choice_that_cannot_be_met_says_so(visit, team):
    me = visit(channel=(room := new_room(team, "ada")))
    attach(me, "a.txt")
    me.click("This message only")
    me.click("Add to the library")
    me.click("Done")
    buttons = me.page.get_by_role("button", name=re.compile("^(Council|1 for the library)$"))
    expect(buttons).to_have_text(["1 for the library"])  # one seat makes no council
    team.site.add(room, "bo")
    soon(me, partial(expect(buttons).to_have_count, 2))
    team.site.remove(room, "bo")
    team.site.admin.api("DELETE", f"/channels/{room.id}/members/{team.site.user_id('ada')}")
    soon(me, partial(expect(buttons).to_have_count, 0))
    with me.failing_requests():
        me.click("Send")
        expect(me.page.get_by_role("alert")).to_contain_text("no channel that you share with")
        me.page.goto("about:blank")  # or a request that is still out could fail later


def test_a_published_document_shows_its_versions(visit, team):
    room = new_room(team, "ada")
    me = visit(channel=room)
    documents = me.page.get_by_role("group", name="plan.md")
    for number, text in enumerate(("First", "Second"), 1):
        team.ask("@ada", Use("publish", {"path": "plan.md", "content": text}), channel=room)
        expect(documents.last).to_contain_text(f"Version {number}, in the library")
    expect(documents.first).to_contain_text("Version 1, not the latest")
    documents.first.get_by_text("2 versions").click()
    rows = [re.compile(rf"Version {n} ada · .*20\d\d.* · {size} B") for n, size in ((2, 6), (1, 5))]
    expect(documents.first.get_by_role("listitem")).to_have_text(rows)
    me.click("Version 2", documents.first)
    newer = [post["id"] for post in team.said(room) if post.get("file_ids")][-1]
    expect(me.page).to_have_url(re.compile(f"/pl/{newer}"))


@on_each_react(usual=17)
def test_an_operator_has_every_panel_but_people_and_a_seats_terminal(visit, team, react):
    asked = team.ask("@cy", channel=(room := new_room(team, "cy")))
    me = visit(react=react)
    me.click("Operator")
    tabs = me.dialog.get_by_role("navigation", name="Operator").get_by_role("button")
    expect(tabs).to_have_count(10)
    assert "People" not in tabs.all_inner_texts()
    for tab in tabs.all():
        tab.click()
        expect(me.dialog.locator(".hx-panel").get_by_role("heading").first).to_be_visible()
    me.click("Councils")
    me.click("New council")
    expect(me.dialog).to_have_count(2)
    me.page.keyboard.press("Escape")
    expect(me.dialog).to_have_count(1)

    team.answer(asked)
    me.click("Terminals")
    me.click(f"cy in {room.name}")
    screen = me.page.get_by_role("group", name=f"terminal in {room.name}")
    me.click("Take the keyboard")
    expect(screen).to_contain_text(f"answer to {asked['tag']}")
    me.page.keyboard.type("typed by hand")
    expect(screen).to_contain_text("typed by hand")
    me.page.keyboard.press("Escape")  # the program's, and not the dialog's
    me.page.keyboard.press("Control+]")
    # It watches only until the program has restarted.
    expect(me.dialog.locator(".hx-terminal")).to_have_attribute("data-typing", "false")


def test_what_loads_with_mattermost_is_under_100_kb(visit, team):
    plant(team, room := new_room(team, "ada"))
    loaded = []
    me = visit(prepare=lambda page: page.on("response", lambda each: loaded.append(each)))
    expect(me.row(room.name)).to_be_visible()
    bodies = [each.body() for each in loaded if "/static/plugins/" in each.url]
    assert any(b"hx-channel-tree" in body for body in bodies)
    assert sum(len(gzip.compress(body)) for body in bodies) < 100_000


def test_behind_a_proxy_and_under_a_subpath_it_asks_its_own_origin(visit, team):
    plant(team, room := new_room(team, "ada"))
    outside = "https://chat.example.test/talk"

    def proxy(route, request):
        path = request.url.removeprefix(outside)
        inside = team.helix.url.rstrip("/") if path.startswith("/plugins/helix/") else team.site.url
        answer = http.request(
            request.method, inside + path, headers=request.all_headers(), content=request.post_data
        )
        http.cookies.clear()
        route.fulfill(status=answer.status_code, headers=dict(answer.headers), body=answer.content)

    def prepare(page):
        page.route(f"{outside}/**", proxy)
        page.route_web_socket("**/websocket", lambda socket: socket.send("{}"))

    with httpx2.Client(trust_env=False) as http:
        me = visit(prepare=prepare, at=outside)
        address = f"/talk/{team.site.team.name}/channels/{room.name}"
        expect(me.row(room.name)).to_have_attribute("href", address)
        me.row(room.name).click()
        expect(me.title).to_have_text(room.name)
        me.page.unroute_all(behavior="wait")


def test_a_page_from_another_origin_is_refused_though_its_browser_has_the_cookie(visit, team):
    me, api = visit(), f"{team.helix.url.rstrip('/')}/plugins/helix/api"
    attempt = """async ([api, action]) => {
        const ask = (more) => fetch(`${api}/actions/${action}`, {
            method: "POST", credentials: "include", body: '{"seat": "bo"}', ...more,
        }).then((answer) => answer.status, () => "blocked");
        const headers = {"X-Requested-With": "XMLHttpRequest", "Content-Type": "application/json"};
        const socket = new WebSocket(`${api.replace("http", "ws")}/terminal`);
        socket.onopen = () => socket.send('{"seat": "bo"}');
        const said = await new Promise((resolve) => socket.onmessage = resolve);
        return [await ask({headers}), await ask({mode: "no-cors"}), JSON.parse(said.data).error];
    }"""
    assert me.page.context.new_page().goto(me.page.url).ok
    own = me.page.context.pages[-1].evaluate(attempt, [api, "seat.start"])
    assert own[0] == 200
    with StandIn() as other:
        other.webapp = {"index.html": b"<title>Another site</title>"}
        (page := me.page.context.new_page()).goto(f"{other.url}/any/channels/any")
        marked, _, terminal = page.evaluate(attempt, [api, "seat.stop"])
    assert marked == "blocked"
    assert "only Mattermost's own page" in terminal
    assert team.helix.call("status")["seats"]["bo"]["state"] != "stopped"


def test_a_tree_that_cannot_be_drawn_hides_no_channel(visit, team):
    plant(team, room := new_room(team, "ada"))
    me = visit()
    expect(me.listed(room.name)).to_be_hidden()

    def spoil(route):
        answer = route.fetch()
        route.fulfill(response=answer, json=answer.json() | {"activity": None})

    me.page.route("**/api/overview", spoil)
    soon(me, expect(me.page.get_by_role("alert")).to_be_visible)
    expect(me.listed(room.name)).to_be_visible()
    me.page.unroute_all(behavior="wait")
    me.errors[:] = [error for error in me.errors if "TypeError" not in error]


def test_on_react_16_it_stays_off(visit):
    def age(route):
        answer = route.fetch()
        route.fulfill(response=answer, body=answer.text() + '\n;React.version = "16.14.0"')

    said = []

    def prepare(page):
        page.route("**/react-17.js", age)
        page.on("console", lambda message: said.append(message.text))

    me = visit(prepare=prepare, react=17)
    expect(me.page.get_by_role("button", name=PANEL)).to_have_count(0)
    assert "Helix's plugin needs a newer Mattermost, with React 17 or later" in said


def test_the_ordinary_sidebar_returns_while_helix_refuses_or_is_down(visit, team):
    plant(team, room := new_room(team, "ada", "bo"))
    me = visit()
    expect(me.listed(room.name)).to_be_hidden()
    with me.failing_requests():
        cookies = me.page.context.cookies()
        me.page.context.clear_cookies()
        soon(me, expect(me.listed(room.name)).to_be_visible)
        me.page.context.add_cookies(cookies)
        soon(me, expect(me.listed(room.name)).to_be_hidden)

        team.helix.stop()
        soon(me, expect(me.listed(room.name)).to_be_visible)
        expect(me.sidebar).to_be_hidden()
        expect(me.page.get_by_role("button", name="Council", exact=True)).to_be_hidden()
        me.click(PANEL)
        expect(me.panel).to_contain_text("Helix cannot be reached")
        team.helix.up()
        soon(me, expect(me.row(room.name)).to_be_visible)
