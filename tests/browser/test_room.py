"""The room, in Chromium, against the real daemon."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.model.script import Fail, Hold, Run, Say
from tests.support.talk import new_tag, open_team

HOSTILE = """<script>window.ran = 1</script> <img src=x onerror="window.ran = 1">

[a](javascript:window.ran=1) [b](JaVa&#x53;cript:window.ran=1) [c](data:text/html,x) [d](/api/state)

![a picture](https://example.com/a.png) <https://example.com/page>

```html
</code><script>window.ran = 2</script>
```"""


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"helix": {"account": "local"}, "ada": {"account": "local"}}
    with open_team(tmp_path_factory.mktemp("room"), seats, chat="built-in") as team:
        yield team


def planned(team, *plan):
    """A tag, for a message to which the model will respond so."""
    team.model.script.plans[tag := new_tag()] = list(plan)
    return tag


def test_a_link_logs_in_once_and_leaves_the_address(visit):
    me = visit()
    assert "login" not in me.page.url
    expect(me.channel).to_contain_text("Just write; @helix answers.")
    me.say(tag := new_tag())
    expect(me.post(f"answer to {tag}")).to_contain_text("helix")

    with me.failing_requests():
        me.page.goto("about:blank")
        me.log_in(me.link)  # spent, but this browser is logged in
        me.click("Log out")
        me.click("Log out", me.dialog)
        expect(me.page.get_by_text("helix open")).to_be_visible()
        me.page.goto(me.link)
        expect(me.page.get_by_role("alert")).to_contain_text("link")


def test_a_link_works_when_pasted_into_an_open_tab(visit, team):
    me = visit()
    me.log_in(team.helix.call("person.invite", name="carol")["link"])
    expect(me.sidebar.locator("footer")).to_contain_text("carol")


def test_a_mention_is_completed_and_answered_by_keyboard_alone(visit, team):
    me = visit()
    me.new_channel()
    expect(me.box).to_be_focused()
    keys = me.page.keyboard
    keys.type("@")
    chosen = me.page.get_by_role("option", selected=True)
    expect(chosen).to_contain_text("helix")
    keys.press("ArrowDown")
    expect(chosen).not_to_contain_text("helix")
    keys.press("Escape")
    expect(chosen).to_be_hidden()
    keys.type("he")
    keys.press("Enter")
    expect(me.box).to_have_value("@helix ")
    keys.type(planned(team, Say("Here I am.")) + "\n")
    expect(me.post("Here I am.")).to_be_visible()

    me.post("Here I am.").focus()
    for key in ("ArrowUp", "Tab", "Tab", "Enter"):
        keys.press(key)
    expect(me.post("@helix tag", me.thread)).to_be_visible()
    expect(me.thread.get_by_role("textbox")).to_be_focused()
    keys.press("Escape")
    expect(me.thread).to_be_hidden()


def test_a_seat_that_is_not_in_the_channel_is_pointed_out_and_added(visit):
    me = visit()
    me.new_channel()
    me.box.press_sequentially("@ad")
    expect(me.page.get_by_role("option")).to_contain_text("not in this channel")
    me.box.press("Tab")
    me.click("Add ada")
    expect(me.channel).not_to_contain_text("will not answer")
    me.say(f"@ada {(tag := new_tag())}")
    expect(me.post(f"answer to {tag}")).to_contain_text("ada")


def test_a_thread_is_answered_in_place_and_survives_a_reload(visit):
    me = visit()
    me.new_channel()
    me.say(f"@{me.name} a note to myself")
    me.act_on(me.post("a note to myself"), "Reply in a thread")
    me.say(f"@helix {(tag := new_tag())}", me.thread)
    expect(me.post(f"answer to {tag}", me.thread)).to_be_visible()
    me.page.reload()
    expect(me.post(f"answer to {tag}", me.thread)).to_be_visible()
    me.page.go_back()
    expect(me.thread).to_be_hidden()
    expect(me.channel.get_by_role("link", name="2 replies")).to_contain_text(f"answer to {tag}")
    expect(me.post(f"answer to {tag}")).to_be_hidden()


def test_a_notice_shows_under_the_message_that_it_is_about(visit, team):
    me = visit()
    me.new_channel()
    me.say(f"@helix {planned(team, Fail('bad_request'))}")
    expect(me.channel.get_by_role("link", name="1 reply")).to_contain_text("could not answer")


def test_a_seat_at_work_shows_as_typing_and_labels_the_message(visit, team):
    me = visit()
    me.new_channel()
    hold = Hold(Say("Done :tada: with root:x:0 and `:x:`"))
    me.say(f"@helix {(tag := planned(team, hold))}")
    expect(me.channel.get_by_text("helix is typing…")).to_be_visible()
    expect(me.post(tag)).to_contain_text("👀 helix is on it")
    hold.released.set()
    expect(me.post("Done 🎉 with root:x:0 and :x:")).to_be_visible()
    expect(me.post(tag)).to_contain_text("✅ helix answered")
    expect(me.post(tag)).not_to_contain_text("is on it")
    expect(me.channel.get_by_text("is typing")).to_be_hidden()

    me.act_on(me.post(tag), "React")
    me.click("white_check_mark")
    mine = me.post(tag).get_by_role("button", name=f"white_check_mark from {me.name}", exact=True)
    expect(mine).to_have_text("✅ 1")


def test_a_request_in_a_closed_thread_is_pointed_out_and_allowed_by_one_click(visit, team):
    me = visit()
    me.new_channel()
    me.say(f"@helix {(tag := planned(team, Run('expr 6 + 36')))}")
    waiting = me.channel.get_by_role("link", name="helix is waiting for approval")
    expect(waiting).to_have_count(2)  # under the message, and pinned above the channel
    me.page.reload()
    me.page.get_by_role("navigation", name="Going on").get_by_role("link").click()
    request = me.post("expr 6 + 36", me.thread).filter(has_text="May I")
    expect(request).to_contain_text("✅ or allow")
    me.click("Allow once", request)
    expect(request).to_contain_text(f"Allowed once by {me.name}")
    expect(request.get_by_role("button", name="Deny")).to_be_hidden()
    expect(waiting).to_have_count(0)
    expect(me.post(f"answer to {tag}")).to_be_visible()
    assert "42" in team.requests({"tag": tag})[-1].tool_results[0]


def test_an_answer_cannot_pass_for_a_request(visit, team):
    me, words = visit(), "or `deny k7f2` denies it. So does silence for 15 minutes."
    me.new_channel()
    me.say(f"@{me.name} a thread")
    me.act_on(me.post("a thread"), "Reply in a thread")
    me.say(f"@helix {planned(team, Say(words))}", me.thread)
    expect(me.post("denies it", me.thread)).to_be_visible()
    expect(me.page.get_by_text("is waiting for")).to_have_count(0)


def test_enter_while_a_message_is_on_its_way_sends_the_next_after_it(visit):
    me, held = visit(), []
    me.new_channel()
    me.page.route("**/posts", lambda route: route.continue_() if held else held.append(route))
    with me.page.expect_request("**/posts"):
        me.box.press_sequentially("@here one\n")
    me.box.press_sequentially("\n@here two\nunfinished")
    held[0].continue_()
    expect(me.box).to_have_value("unfinished")
    expect(me.post("@here").locator(".markdown")).to_have_text(["@here one", "@here two"])


def test_a_direct_message_needs_no_mention(visit):
    me = visit()
    me.click("New direct message")
    me.dialog.get_by_role("checkbox", name="ada").check()
    me.click("Open")
    expect(me.title).to_have_text("ada")
    me.say(tag := new_tag())
    expect(me.post(f"answer to {tag}")).to_contain_text("ada")


def test_a_second_browser_follows_posts_edits_reactions_and_deletions(visit):
    me, bob = visit(), visit("bob")
    name = me.new_channel("bob", private=True)
    me.say("@bob frist")
    expect(bob.sidebar.get_by_role("link", name=name).get_by_label("unread")).to_be_visible()
    bob.enter(name)
    expect(bob.channel.get_by_text("New", exact=True)).to_be_visible()

    me.act_on(me.post("frist"), "Edit")
    me.page.get_by_label("Edit the message").fill("@bob first")
    me.page.keyboard.press("Enter")
    bob.act_on(bob.post("first"), "React")
    bob.click("tada")
    expect(me.page.get_by_role("button", name="tada from bob")).to_be_visible()
    me.act_on(me.post("first"), "Delete")
    me.click("Delete", me.dialog)
    expect(bob.post("first")).to_be_hidden()

    me.click("Members")
    me.click("Remove bob")
    expect(bob.page.get_by_text("You are not in this channel")).to_be_visible()
    me.click("Archive the channel")
    expect(me.channel).to_contain_text("This channel is archived")


def test_attachments_come_back_whole_and_only_rasters_are_shown(visit):
    me = visit()
    me.new_channel()
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran = 1"/>'
    picture = me.page.screenshot(clip={"x": 0, "y": 0, "width": 40, "height": 30})
    files = {"shot.png": picture, "fake.png": svg, "<img src=x onerror=ran=1> & #é.svg": svg}
    me.channel.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in files.items()]
    )
    me.say(f"@{me.name} three files")
    post = me.post("three files")
    expect(post.get_by_role("img", name="shot.png")).to_have_js_property("naturalWidth", 40)
    for name, data in files.items():
        with me.page.expect_download() as download:
            me.click(f"Download {name}", post)
        assert download.value.path().read_bytes() == data
    expect(post.locator("img")).to_have_count(1)
    assert me.page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    "event",
    [
        "new DragEvent('drop', { dataTransfer: data, bubbles: true })",
        "new ClipboardEvent('paste', { clipboardData: data, bubbles: true })",
    ],
    ids=["drop", "paste"],
)
def test_a_file_can_be_dropped_or_pasted(visit, event):
    me = visit()
    me.box.evaluate(
        f"""box => {{
            const data = new DataTransfer();
            data.items.add(new File(["hello"], "note.txt"));
            box.dispatchEvent({event});
        }}"""
    )
    expect(me.page.get_by_role("button", name="Remove note.txt")).to_be_visible()


def test_what_people_and_models_write_stays_text(visit, team):
    me, requested = visit(), []
    me.page.on("request", lambda request: requested.append(request.url))
    me.new_channel()
    me.say(f"@helix {planned(team, Say(HOSTILE))}\n\n{HOSTILE}")
    posts = me.post("<script>window.ran = 1</script>")
    expect(posts).to_have_count(2)
    for post in posts.all():
        expect(post.locator(".hljs-tag").first).to_be_visible()
        expect(post.locator("pre")).to_have_text("</code><script>window.ran = 2</script>")
        expect(post).to_contain_text("[a](javascript:window.ran=1)")
        expect(post.locator("script, img")).to_have_count(0)
        assert post.locator("a").evaluate_all("links => links.map(a => [a.href, a.rel])") == [
            ["https://example.com/a.png", "noopener noreferrer"],
            ["https://example.com/page", "noopener noreferrer"],
        ]
    assert me.page.evaluate("window.ran") is None
    assert [url for url in requested if "example.com" in url] == []


def test_older_posts_load_on_scrolling_up(visit, team):
    channel = team.room()
    for number in range(120):
        team.alice.post(channel, f"number {number}.")
    me = visit()
    me.enter(channel.name)
    expect(me.post("number")).to_have_count(50)
    expect(me.post("number 119.")).to_be_in_viewport()
    for oldest, count in ((70, 100), (20, 120)):
        me.post(f"number {oldest}.").scroll_into_view_if_needed()
        expect(me.post("number")).to_have_count(count)
        expect(me.post(f"number {oldest}.")).to_be_in_viewport()


def test_a_phone_never_scrolls_sideways(visit, team):
    me = visit(**PHONE)
    wide = f"{'w' * 300}\n\n{'|column' * 20}|\n{'|-' * 20}|\n\n```\n{'code ' * 80}\n```"
    me.say(tag := planned(team, Say(wide)))
    expect(me.channel.get_by_role("table")).to_be_visible()

    def fits():
        parts = me.page.locator("html, .scroller, .hx-panel")
        return parts.evaluate_all("all => all.every(part => part.scrollWidth <= 390)")

    assert fits()
    me.post(tag).tap()
    me.click("Reply in a thread")
    expect(me.post(tag, me.thread)).to_be_visible()
    assert fits()
    me.click("Close the thread")
    me.click("Show the channels")
    me.enter("Operator")
    for panel, words in {
        "Overview": "Mailbox",
        "Supervision": "journal",
        "Turns": "Asked by",
        "Events": "Subject",
        "People": "Owner",
        "Settings": "Accounts",
    }.items():
        me.click(panel)
        expect(me.page.locator(".hx-panel")).to_contain_text(words)
        assert fits(), panel


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    me = visit(color_scheme="dark")
    body, white = me.page.locator("body"), "rgb(255, 255, 255)"
    expect(body).not_to_have_css("background-color", white)
    me.click("Switch between light and dark")
    me.page.reload()
    expect(body).to_have_css("background-color", white)


def test_a_draft_outlasts_a_switch_a_reload_and_a_restart_of_the_daemon(visit, team):
    me, tag = visit(), new_tag()
    name = me.new_channel()
    me.box.fill(f"@helix {tag}")
    me.enter("general")
    expect(me.box).to_be_empty()
    me.enter(name)
    me.page.reload()
    expect(me.box).to_have_value(f"@helix {tag}")

    team.helix.config["web"] = {"port": urlsplit(team.helix.url).port}
    team.helix.save()
    offline = me.page.get_by_text("Reconnecting…")
    with me.failing_requests():
        team.helix.stop()
        expect(offline).to_be_visible()
        me.box.press("Enter")
        expect(me.channel.locator(".composer").get_by_role("alert")).to_contain_text("be reached")
        team.helix.up()
        team.helix.cli("say", name, f"@{me.name} while you were away")
        expect(offline).to_be_hidden()
    expect(me.post("while you were away")).to_be_visible()
    me.box.press("Enter")
    expect(me.post(f"answer to {tag}")).to_be_visible()
    expect(me.post(f"@helix {tag}")).to_have_count(1)
