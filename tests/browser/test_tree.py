"""The tree in the sidebar and the workspaces panel, in Chromium, against the real daemon."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.talk import new_tag, open_team

HOSTILE = '<img src=x onerror="window.ran = 1">'
ACTIONS = {
    **{name: {} for name in ("workspace.list", "profile.list")},
    **{f"workspace.{verb}": {"name": "x"} for verb in ("create", "move", "set", "close")},
    **{f"workspace.{verb}": {"name": "x"} for verb in ("archive", "restore")},
    **{f"workspace.{verb}": {"name": "x"} for verb in ("branches", "fetch", "push")},
    **{f"workspace.{verb}": {"name": "x", "branch": "y"} for verb in ("diff", "merge")},
    "workspace.rename": {"name": "x", "to": "y"},
    "workspace.attach": {"name": "x", "room": "general"},
    "workspace.detach": {"room": "general"},
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {name: {"account": "local"} for name in ("helix", "ada")}
    servers = {"tickets": {"command": "true"}}
    directory = tmp_path_factory.mktemp("tree")
    with open_team(directory, seats, chat="built-in", mcp_servers=servers) as team:
        yield team


def plant(team, *rooms, **options):
    """A new node with these channels. Returns its name."""
    team.helix.call("workspace.create", name=(name := new_tag()), **options)
    for room in rooms:
        team.helix.call("workspace.attach", name=name, room=room.id)
    return name


def tree(visitor):
    return visitor.sidebar.get_by_role("list", name="Workspaces")


def row(visitor, name):
    return tree(visitor).get_by_title(name, exact=True)


def under(visitor, name):
    return row(visitor, name).locator("+ ul")


def manage(visitor, name):
    visitor.operate("Workspaces")
    visitor.click(name, visitor.region("Workspaces"))


def confirm(visitor, verb):
    visitor.click(verb, visitor.dialog)
    expect(visitor.dialog).to_be_hidden()


@pytest.mark.exhaustive
def test_an_operator_builds_a_tree_and_rearranges_it(visit, team):
    me, room = visit(), team.room()  # with no seat in it yet
    expect(tree(me)).to_have_count(0)
    me.operate("Workspaces")
    for name, kind, parent in [
        ("shop", "System", ""),
        ("api", "Project", "shop"),
        ("refunds", "Work order", "api"),
    ]:
        me.click("New")
        me.dialog.get_by_label("Name").fill(name)
        me.dialog.get_by_role("radio", name=kind).check()
        me.dialog.get_by_label("Under").select_option(parent)
        confirm(me, "Create")
    manage(me, "refunds")
    me.click("Attach")
    me.dialog.get_by_label("Room").select_option(room.id)
    confirm(me, "Attach")
    expect(under(me, "shop").get_by_role("button")).to_have_text(["api", "refunds"])
    under(me, "refunds").get_by_role("link", name=room.name).click()
    expect(me.sidebar.get_by_role("link", name=room.name)).to_have_count(1)
    belongs_to = me.page.get_by_role("list", name="Belongs to").get_by_role("listitem")
    expect(belongs_to).to_have_text(["shop", "api", "refunds"])

    manage(me, "api")
    me.click("Rename")
    me.dialog.get_by_label("Name").fill("billing")
    confirm(me, "Rename")
    expect(under(me, "shop")).to_contain_text("billing")
    me.click("Move", me.region("billing"))
    me.dialog.get_by_label("Under").select_option("")
    confirm(me, "Move")
    expect(under(me, "shop")).to_be_empty()
    me.click("Close")
    confirm(me, "Close it")
    me.click("Archive")
    confirm(me, "Archive")
    expect(row(me, "refunds")).to_be_hidden()
    expect(me.sidebar.get_by_role("link", name=room.name)).to_be_visible()

    me.click("All workspaces")
    me.page.get_by_label("Show what is archived").check()
    me.click("billing")
    me.click("Restore")
    expect(under(me, "refunds")).to_have_text(room.name)
    manage(me, "refunds")
    me.click("Detach")
    confirm(me, "Detach")
    expect(under(me, "refunds")).to_be_empty()
    expect(me.sidebar.get_by_role("link", name=room.name)).to_be_visible()


def test_a_projects_seats_and_servers_are_chosen(visit, team):
    project = plant(team, room := team.room("helix"))
    me = visit()
    manage(me, project)

    def choose(label, choice):
        me.page.get_by_label(label).select_option(label=choice)
        me.click("Save")
        expect(me.page.locator("form", has_text=label)).to_contain_text("Saved")

    choose("Default seat", "@ada")
    expect(me.region("Seats")).to_contain_text(f"ada is not in {room.name}")
    choose("Profile of @ada", "review")
    choose("Profile of @helix", "security")
    choose("Profile of @ada", "None")
    choose("tickets", "On")
    settings = team.helix.call("workspace.show", name=project)["settings"]
    chosen = [settings[key] for key in ("default_seat", "profiles", "mcp_servers")]
    assert chosen == ["ada", {"helix": "security"}, ["tickets"]]


def test_a_channel_names_its_projects_default_seat(visit, team):
    project = plant(team, room := team.room("helix", "ada"))
    me = visit()
    me.sidebar.get_by_role("link", name=room.name).click()
    expect(me.channel).to_contain_text("Just write; @helix answers.")
    team.helix.call("workspace.set", name=project, default_seat="ada")
    expect(me.channel).to_contain_text("Just write; @ada answers.")


def test_a_person_sees_only_their_own_nodes_as_they_change_and_is_refused_the_actions(visit, team):
    bob = visit("bob")
    ours, theirs = team.room("helix", "bob", private=True), team.room("helix", private=True)
    system = plant(team, kind="system")
    secret = plant(team, theirs, parent=system)
    shared = plant(team, ours, parent=system)
    rows = under(bob, system).locator("a, button")
    expect(rows).to_have_text([shared, ours.name])
    team.site.add(theirs, "bob")
    expect(under(bob, secret)).to_have_text(theirs.name)
    team.site.remove(ours, "bob")
    expect(rows).to_have_text([secret, theirs.name])

    with bob.failing_requests():
        statuses = {a: bob.fetch("POST", f"actions/{a}", body)[0] for a, body in ACTIONS.items()}
    assert statuses == dict.fromkeys(ACTIONS, 403)


def test_a_node_is_folded_by_keyboard_stays_so_and_shows_what_is_unread_in_it(visit, team):
    system = plant(team, kind="system")
    project = plant(team, room := team.room("helix"), parent=system)
    me = visit()
    me.enter(room.name)
    me.enter("general")
    row(me, room.name).focus()
    for key in ("ArrowLeft", "ArrowUp", "ArrowLeft"):
        me.page.keyboard.press(key)
    expect(row(me, project)).to_be_hidden()
    me.page.reload()
    expect(row(me, system)).to_have_attribute("aria-expanded", "false")

    team.say("@bob look", channel=room)
    expect(row(me, system)).to_have_accessible_name(f"System {system} unread")
    row(me, system).focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        me.page.keyboard.press(key)
    expect(row(me, system)).to_have_accessible_name(f"System {system}")
    expect(row(me, room.name)).to_have_accessible_name(f"{room.name} unread")
    me.page.keyboard.press("Enter")
    expect(me.title).to_have_text(room.name)


def test_on_a_phone_the_drawer_closes_behind_a_channel_and_html_in_a_name_stays_text(visit, team):
    project = plant(team, room := team.room("helix"))
    rename = "update nodes set name = $2 where name = $1"  # which no action would do
    with ThreadPoolExecutor() as beside_playwright:
        beside_playwright.submit(team.helix.sql, rename, project, HOSTILE).result()
    me = visit(**PHONE)
    me.click("Show the channels")
    under(me, HOSTILE).get_by_role("link").click()
    expect(me.sidebar).to_be_hidden()
    expect(me.title).to_have_text(room.name)
    expect(me.page.get_by_role("list", name="Belongs to")).to_have_text(HOSTILE)
    me.page.evaluate("location.hash = '#/operator/workspaces'")
    me.click(HOSTILE)
    expect(me.region(HOSTILE)).to_be_visible()
    expect(me.page.locator("img[src=x]")).to_have_count(0)
