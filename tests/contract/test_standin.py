"""The stand-in's fault controls do what outage tests take them to do."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import trio
from trio_websocket import open_websocket_url

from tests.support.mattermost import Site


@pytest.fixture
def site(standin):
    with Site(standin.url, standin.admin_token) as opened:
        yield opened


@pytest.fixture
def alice(site):
    return site.person()


@pytest.fixture
def bot(site):
    return site.bot()


def send(bot, room):
    return bot.request("POST", "/posts", {"channel_id": room.id, "pending_post_id": "key"})


def resume(bot, events):
    return bot.events(connection_id=events.seen[0]["data"]["connection_id"], sequence_number=1)


def test_a_restart_keeps_posts_and_forgets_the_rest(standin, bot, room, events):
    send(bot, room)
    standin.stop()
    with pytest.raises(EOFError):
        events.expect("never")
    with pytest.raises(ConnectionRefusedError):
        bot.events()
    standin.start()
    with resume(bot, events) as resumed:
        assert resumed.next()["event"] == "hello"
    send(bot, room)
    assert len(bot.posts(room)) == 2


@pytest.mark.parametrize(("resumable", "first"), [(True, "posted"), (False, "hello")])
def test_cut_sockets(standin, alice, bot, room, events, resumable, first):
    standin.cut_sockets(resumable=resumable)
    assert standin.sockets() == 0
    alice.post(room, "x")
    with pytest.raises(EOFError):
        events.next()
    with resume(bot, events) as resumed:
        assert resumed.next()["event"] == first


async def test_a_silenced_socket_sends_neither_events_nor_pongs(standin, bot, room):
    url = standin.url.replace("http", "ws") + "/api/v4/websocket"
    headers = [("Authorization", f"Bearer {bot.token}")]
    async with open_websocket_url(url, extra_headers=headers) as socket:
        await socket.get_message()
        await socket.ping()
        standin.silence_sockets()
        bot.post(room, "x")
        for answer in socket.ping, socket.get_message:
            with pytest.raises(trio.TooSlowError), trio.fail_after(0.1):
                await answer()
        assert standin.sockets(bot.name) == 1
        standin.cut_sockets()


def test_fail_next(standin, alice, bot, room):
    standin.fail_next("POST", "/posts", 429, 2, bots_only=True, retry_after=7)
    assert send(alice, room).status_code == 201
    limited = send(bot, room)
    assert (limited.text, limited.headers["Retry-After"]) == ("limit exceeded\n", "7")
    assert [send(bot, room).status_code for _ in "ab"] == [429, 201]
    assert [r.status for r in standin.requests if r.username == bot.name] == [429, 429, 201]


def test_a_refused_upgrade(standin, bot):
    standin.fail_next("GET", "/websocket", 502)
    with pytest.raises(ConnectionRefusedError, match="502"):
        bot.events()


def test_a_lost_response_was_stored_and_its_pending_id_expires(standin, bot, room):
    standin.lose_next_response()
    with pytest.raises(httpx2.TransportError):
        send(bot, room)
    assert [post["id"] for post in bot.posts(room)] == [send(bot, room).json()["id"]]
    standin.pending_lifetime = 0
    send(bot, room)
    assert len(bot.posts(room)) == 2


@pytest.mark.parametrize(
    ("when", "stored", "repeat"), [("before", 0, 201), ("saving", 0, 500), ("after", 1, 201)]
)
def test_hold_next(standin, bot, room, when, stored, repeat):
    hold = standin.hold_next(when=when)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(send, bot, room)
        hold.wait()
        assert len(bot.posts(room)) == stored
        assert send(bot, room).status_code == repeat
        assert not held.done()
        hold.release()
        assert held.result().status_code == 201
    assert len(bot.posts(room)) == 1


def test_a_held_post_lands_after_its_sender_gave_up(standin, bot, room, events):
    hold = standin.hold_next()
    with pytest.raises(httpx2.ReadTimeout):
        bot.request("POST", "/posts", {"channel_id": room.id, "message": "late"}, timeout=0.2)
    hold.wait()
    hold.release()
    assert events.expect("posted")["post"]["message"] == "late"


def test_bulk_insertion(standin, alice, room, events):
    standin.insert_posts(room, alice, map(str, range(20_000)), create_at=1000)
    tied = standin.insert_posts(room, alice, "abc", step=0, events=True)
    assert len({post["create_at"] for post in tied}) == 1
    assert [events.next()["post"]["message"] for _ in tied] == ["a", "b", "c"]
    assert len(alice.posts(room)) == 20_003


def test_too_many_hashtags_are_refused(bot, room):
    with pytest.raises(httpx2.HTTPStatusError, match="hashtags"):
        bot.post(room, " ".join(f"#tag{n}" for n in range(200)))


def test_deleting_a_root_overwrites_its_replies_props(alice, bot, room):
    root = alice.post(room, "root")
    reply = bot.post(room, "reply", root, props={"helix_key": "k1"})
    alice.delete(root)
    rows = bot.api("GET", f"/channels/{room.id}/posts", params={"since": 1})["posts"]
    assert rows[reply["id"]]["props"] == {"deleteBy": alice.id}


def test_bot_creation_can_be_off(standin, site):
    standin.bot_creation = False
    assert site.admin.request("POST", "/bots", {"username": "seat"}).status_code == 403


def test_as_its_own_process(pytestconfig):
    command = [sys.executable, "-m", "tests.support.mattermost"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as process:
        try:
            with Site(**json.loads(process.stdout.readline())) as site:
                assert site.admin.name == "admin"
        finally:
            process.terminate()
    assert process.returncode == 0
