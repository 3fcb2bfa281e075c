"""Writing posts. Error ids differ between versions, so only statuses are pinned."""

import pytest

from tests.support.mattermost.client import unique


def attempt(author, channel, **fields):
    return author.request("POST", "/posts", {"channel_id": channel.id, "message": "x", **fields})


def test_length_is_counted_in_code_points(bot, room):
    assert bot.post(room, "🙂" * 16_383)["message"] == "🙂" * 16_383
    assert attempt(bot, room, message="x" * 16_384).status_code == 400


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"message": "a\0b"}, 500),
        ({"id": "a" * 26}, 400),
        ({"root_id": "a" * 26}, 400),
        ({"type": "system_join_channel"}, 400),
        ({"file_ids": [letter * 26 for letter in "abcdefghijk"]}, 400),
    ],
    ids=["nul", "own id", "unknown root", "system type", "eleven files"],
)
def test_refused_posts_are_not_stored(bot, room, fields, status):
    assert attempt(bot, room, **fields).status_code == status
    assert bot.posts(room) == []


@pytest.mark.parametrize("text", ["", "  padded \n", "a\x1b[201~\rb"])
def test_text_is_stored_unchanged(alice, room, text):
    alice.post(room, text)
    assert [post["message"] for post in alice.posts(room)] == [text]


def test_a_root_is_live_top_level_and_in_the_same_channel(site, alice, bot, room):
    root = alice.post(room, "root")
    reply = bot.post(room, "reply", root)
    assert reply["root_id"] == root["id"]
    assert attempt(bot, room, root_id=reply["id"]).status_code == 400
    assert attempt(bot, site.channel(bot), root_id=root["id"]).status_code == 400
    alice.delete(root)
    assert attempt(bot, room, root_id=root["id"]).status_code == 400


def test_an_archived_channel_can_be_read_but_not_written(site, bot, room):
    bot.post(room, "before")
    site.archive(room)
    assert attempt(bot, room).status_code == 400
    assert bot.api("GET", f"/channels/{room.id}")["delete_at"] > 0
    site.restore(room)
    bot.post(room, "after")
    assert [post["message"] for post in bot.posts(room)] == ["before", "after"]


def test_a_pending_id_returns_the_first_post_and_is_not_stored(bot, room, events):
    key = f"{bot.id}:{unique('key')}"
    first = attempt(bot, room, message="first", pending_post_id=key).json()
    again = attempt(bot, room, message="second", pending_post_id=key)
    assert (again.status_code, again.json()["id"]) == (201, first["id"])
    assert events.expect("posted", id=first["id"])["post"]["pending_post_id"] == key
    assert [(p["message"], p["pending_post_id"]) for p in bot.posts(room)] == [("first", "")]
    bot.delete(first)
    assert attempt(bot, room, pending_post_id=key).status_code == 500


def test_a_bots_props_come_back_everywhere(bot, room, events):
    post = bot.post(room, "x", props={"helix_key": "k1"})
    props = {"helix_key": "k1", "from_bot": "true"}
    assert post["props"] == events.expect("posted", id=post["id"])["post"]["props"] == props
    assert bot.edit(post, "y")["props"] == bot.posts(room)[0]["props"] == props


def test_patching_props_replaces_them_all(bot, room):
    post = bot.post(room, "x", props={"helix_key": "k1"})
    patched = bot.api("PUT", f"/posts/{post['id']}/patch", {"props": {"other": "1"}})
    assert "helix_key" not in patched["props"]
    assert (patched["message"], patched["edit_at"]) == ("x", 0)


def test_a_human_can_forge_props_but_not_the_author_or_time(alice, bot, room):
    props = {"from_bot": "true", "from_webhook": "true", "helix_key": "k1"}
    post = attempt(alice, room, props=props, user_id=bot.id, create_at=1000).json()
    assert (post["props"], post["user_id"]) == (props, alice.id)
    assert post["create_at"] > 1000


def test_only_the_author_edits_and_only_while_the_post_lives(alice, bot, room):
    post = alice.post(room, "x")
    path = f"/posts/{post['id']}"
    assert bot.request("PUT", f"{path}/patch", {"message": "y"}).status_code == 403
    assert bot.request("DELETE", path).status_code == 403
    alice.delete(post)
    assert alice.request("PUT", f"{path}/patch", {"message": "y"}).status_code == 403
    assert alice.request("GET", path).status_code == 404


def test_a_webhook_posts_as_its_owner(site, bot, room):
    site.webhook(room)("from outside")
    [post] = bot.posts(room)
    assert (post["user_id"], post["props"]["from_webhook"]) == (site.admin.id, "true")


def test_a_file_attaches_once_and_only_for_its_uploader(alice, bot, room):
    file_id = alice.upload(room, "notes.txt", b"\x00\xffdata")
    assert bot.request("GET", f"/files/{file_id}").status_code == 403
    assert not bot.post(room, "not mine", files=[file_id]).get("file_ids")
    post = alice.post(room, "mine", files=[file_id])
    assert not alice.post(room, "again", files=[file_id]).get("file_ids")
    [info] = bot.api("GET", f"/posts/{post['id']}")["metadata"]["files"]
    assert (info["id"], info["name"], info["size"]) == (file_id, "notes.txt", 6)
    assert bot.download(file_id) == b"\x00\xffdata"


def test_uploads_may_be_multipart_but_not_empty(bot, room):
    form = {"data": {"channel_id": room.id}, "files": {"files": ("a.bin", b"a\r\nb\xff\n")}}
    [info] = bot.api("POST", "/files", **form)["file_infos"]
    assert bot.download(info["id"]) == b"a\r\nb\xff\n"
    params = {"channel_id": room.id, "filename": "empty"}
    assert bot.request("POST", "/files", params=params, content=b"").status_code == 400


def test_a_reaction_touches_the_post_without_editing_it(alice, bot, room, events):
    post = alice.post(room, "x")
    reaction = {"user_id": bot.id, "post_id": post["id"], "emoji_name": "eyes"}
    assert alice.request("POST", "/reactions", reaction).status_code == 403
    assert bot.request("POST", "/reactions", reaction).status_code == 200
    assert post["id"] in events.expect("reaction_added")["data"]["reaction"]
    read = bot.api("GET", f"/posts/{post['id']}")
    assert (read["edit_at"], read["metadata"]["reactions"][0]["emoji_name"]) == (0, "eyes")
    bot.api("DELETE", f"/users/{bot.id}/posts/{post['id']}/reactions/eyes")
    assert not bot.api("GET", f"/posts/{post['id']}/reactions")
