"""Reading a channel back, and the ways in which that silently loses posts."""

from concurrent.futures import ThreadPoolExecutor

import pytest

LONG_AGO = 1_600_000_000_000


def read(user, channel, **params):
    listing = user.api("GET", f"/channels/{channel.id}/posts", params=params)
    return [listing["posts"][each] for each in listing["order"]]


def texts(posts):
    return [post["message"] for post in posts if not post["type"]]


def backdate(site, channel, text, offset, **fields):
    body = {"channel_id": channel.id, "message": text, "create_at": LONG_AGO + offset, **fields}
    return site.admin.api("POST", "/posts", body)


@pytest.fixture(scope="module")
def crowded(site):
    channel = site.channel()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: backdate(site, channel, str(n), n), range(1010)))
    return channel


def test_since_is_capped_without_a_sign_and_ignores_paging(site, crowded):
    assert len(read(site.admin, crowded, since=1, page=3, per_page=10)) == 1000


def test_pages_hold_sixty_by_default_and_two_hundred_at_most(site, crowded):
    assert len(read(site.admin, crowded)) == 60
    assert len(read(site.admin, crowded, per_page=500)) == 200
    # The newest post says that the administrator joined.
    assert texts(read(site.admin, crowded, page=1, per_page=2)) == ["1008", "1007"]


def test_before_and_after_skip_posts_of_the_same_millisecond(site, bot, room):
    offsets = {"older": 0, "old": 1, "tie": 2, "anchor": 2, "new": 3, "newer": 4}
    posts = {text: backdate(site, room, text, offset) for text, offset in offsets.items()}
    anchor = posts["anchor"]["id"]
    assert texts(read(bot, room, before=anchor)) == ["old", "older"]
    assert texts(read(bot, room, after=anchor)) == ["newer", "new"]
    assert texts(read(bot, room, before=anchor, per_page=1)) == ["old"]
    assert texts(read(bot, room, after=anchor, per_page=1)) == ["new"]
    site.admin.delete(posts["anchor"])
    assert texts(read(bot, room, before=anchor)) == ["old", "older"]
    assert read(bot, room, before="a" * 26) == []


def test_posts_outside_the_order_are_only_context(site, bot, room):
    root = backdate(site, room, "root", 0)
    reply = backdate(site, room, "reply", 1, root_id=root["id"])
    params = {"before": backdate(site, room, "last", 2)["id"], "per_page": 1}
    listing = bot.api("GET", f"/channels/{room.id}/posts", params=params)
    assert listing["order"] == [reply["id"]]
    assert root["id"] in listing["posts"]


def test_an_edit_leaves_a_history_row_that_only_since_returns(alice, bot, room):
    post = alice.post(room, "first")
    alice.edit(post, "second")
    rows = [row for row in read(bot, room, since=post["create_at"] - 1) if not row["type"]]
    live, history = sorted(rows, key=lambda row: row["delete_at"])
    assert (live["id"], live["message"], live["original_id"]) == (post["id"], "second", "")
    assert live["edit_at"] > 0
    assert history["original_id"] == post["id"] != history["id"]
    assert history["delete_at"] > 0
    assert texts(read(bot, room)) == ["second"]


def test_deleting_a_root_leaves_tombstones_for_the_whole_thread(alice, bot, room):
    root = alice.post(room, "root")
    reply = bot.post(room, "reply", root)
    alice.delete(root)
    rows = {row["id"]: row for row in read(bot, room, since=1) if row["delete_at"]}
    assert rows.keys() == {root["id"], reply["id"]}
    assert rows[reply["id"]]["message"] == ""
    # A reply's own props may be gone, but its author and thread are not.
    assert (rows[reply["id"]]["user_id"], rows[reply["id"]]["root_id"]) == (bot.id, root["id"])
    assert bot.posts(room) == []


def test_a_deleted_post_keeps_its_own_props(bot, room):
    bot.delete(bot.post(room, "x", props={"helix_key": "k1"}))
    [tombstone] = [row for row in read(bot, room, since=1) if row["delete_at"]]
    assert tombstone["props"]["helix_key"] == "k1"


def test_a_reply_moves_the_roots_update_time_but_is_no_edit(site, bot, room):
    root = backdate(site, room, "root", 0)
    bot.post(room, "reply", root)
    rows = {row["id"]: row for row in read(bot, room, since=LONG_AGO)}
    assert rows[root["id"]]["update_at"] > LONG_AGO
    assert rows[root["id"]]["edit_at"] == 0


def test_a_thread_is_reached_from_any_of_its_posts(alice, bot, room):
    root = alice.post(room, "root")
    ids = {root["id"], *(alice.post(room, text, root)["id"] for text in "ab")}
    for post_id in ids:
        assert bot.api("GET", f"/posts/{post_id}/thread")["posts"].keys() == ids
