"""The event stream: who hears what, and what survives a reconnection."""

import json

import pytest

from tests.support.mattermost import Events


def hang_up(events):
    """Disconnect, and return the query that resumes."""
    events.hang_up()
    hello, last = events.seen[0], events.seen[-1]
    return {"connection_id": hello["data"]["connection_id"], "sequence_number": last["seq"] + 1}


def test_events_count_up_from_hello_and_replies_take_no_number(alice, room, events):
    assert events.ask("ping")["data"]["server_time"] > 0
    events.expect("posted", id=alice.post(room, "x")["id"])
    assert events.seen[0]["event"] == "hello"
    assert [event["seq"] for event in events.seen] == list(range(len(events.seen)))


def test_a_bad_token_still_upgrades_and_then_hears_nothing(site):
    with Events(site.url, "a" * 26) as events:
        with pytest.raises((TimeoutError, EOFError)):
            events.ask("ping", timeout=0.3)
        assert not events.seen


def test_a_challenge_authenticates(site, bot):
    with Events(site.url, None) as events:
        assert events.ask("authentication_challenge", token=bot.token)["status"] == "OK"
        assert events.ask("ping")["status"] == "OK"


def test_an_oversized_request_closes_the_socket(events):
    with pytest.raises(EOFError):
        events.ask("ping", padding="x" * 8192)


def test_resuming_replays_what_was_sent_and_what_was_queued(alice, bot, room, events):
    sent = events.expect("posted", id=alice.post(room, "sent")["id"])
    query = hang_up(events) | {"sequence_number": sent["seq"]}
    queued = alice.post(room, "queued")
    with bot.events(**query) as resumed:
        assert resumed.next() == sent
        resumed.expect("posted", id=queued["id"])
        numbers = [event["seq"] for event in resumed.seen]
        assert numbers == list(range(sent["seq"], sent["seq"] + len(numbers)))
        assert "hello" not in [event["event"] for event in resumed.seen]


@pytest.mark.parametrize("loss", ["unknown id", "still open", "too old", "overflow"])
def test_a_failed_resume_is_a_hello_with_another_id(alice, bot, room, events, loss):
    old_id = events.seen[0]["data"]["connection_id"]
    query = {"connection_id": "a" * 26 if loss == "unknown id" else old_id, "sequence_number": 1}
    if loss == "too old":
        for _ in range(130):
            events.expect("posted", id=alice.post(room, "x")["id"])
        events.hang_up()
    if loss == "overflow":
        query = hang_up(events)
        for _ in range(260):
            alice.post(room, "x")
    with bot.events(**query) as resumed:
        hello = resumed.expect("hello")
    assert hello["data"]["connection_id"] not in (old_id, query["connection_id"])
    assert hello["seq"] == 0


def test_a_malformed_connection_id_closes_the_socket(bot):
    with bot.events(connection_id="nonsense", sequence_number=1) as events, pytest.raises(EOFError):
        events.next()


def test_posted_describes_the_channel(site, alice, room, events):
    event = events.expect("posted", id=alice.post(room, "x")["id"])
    assert event["broadcast"]["channel_id"] == room.id
    expected = {"channel_type": "O", "channel_name": room.name, "team_id": site.team.id}
    assert expected.items() <= event["data"].items()


def test_only_members_hear_a_post_and_the_author_is_one(site, alice, bot, room, events):
    elsewhere = alice.post(site.channel(alice), "x")
    events.expect("posted", id=bot.post(room, "y")["id"])
    assert elsewhere["id"] not in [event.get("post", {}).get("id") for event in events.seen]


def test_edits_and_deletions(alice, room, events):
    root = alice.post(room, "first")
    reply = alice.post(room, "reply", root)
    alice.edit(root, "second")
    assert events.expect("post_edited", id=root["id"])["post"]["message"] == "second"
    alice.delete(root)
    assert events.expect("post_deleted", id=root["id"])["post"]["delete_at"] == 0
    events.expect("posted", id=alice.post(room, "marker")["id"])
    deleted = [event["post"]["id"] for event in events.seen if event["event"] == "post_deleted"]
    assert reply["id"] not in deleted


def test_being_added_and_removed(site, alice, bot, events):
    channel = site.channel(alice, bot)
    added = events.until(
        lambda e: e["event"] == "user_added" and e["broadcast"]["channel_id"] == channel.id
    )
    assert added["data"] == {"user_id": bot.id, "team_id": site.team.id}
    site.remove(channel, alice)
    other = events.expect("user_removed")
    assert other["data"] == {"user_id": alice.id, "remover_id": site.admin.id}
    assert other["broadcast"]["channel_id"] == channel.id
    site.remove(channel, bot)
    own = events.expect("user_removed")
    assert own["data"] == {"channel_id": channel.id, "remover_id": site.admin.id}


def test_membership_changes_leave_system_posts(site, alice, bot, room, events):
    site.remove(room, alice)
    removal = events.expect("posted", type="system_remove_from_channel")["post"]
    assert removal["props"] == {"removedUserId": alice.id, "removedUsername": alice.name}
    site.add(room, alice)
    addition = events.expect("posted", type="system_add_to_channel")["post"]
    assert addition["user_id"] == site.admin.id
    assert addition["props"] == {
        "userId": site.admin.id,
        "username": site.admin.name,
        "addedUserId": alice.id,
        "addedUsername": alice.name,
    }
    assert alice.name in addition["message"]


def test_direct_and_group_messages_have_no_team(site, alice, bot, events):
    direct = alice.direct(bot)
    assert events.expect("direct_added")["broadcast"]["channel_id"] == direct.id
    group = alice.group(bot, site.admin)
    assert bot.id in json.loads(events.expect("group_added")["data"]["teammate_ids"])
    for channel, kind in (direct, "D"), (group, "G"):
        data = events.expect("posted", id=alice.post(channel, "x")["id"])["data"]
        assert (data["channel_type"], data["team_id"]) == (kind, "")
    assert bot.direct(alice) == direct
    assert direct.name == "__".join(sorted([alice.id, bot.id]))


@pytest.mark.parametrize("private", [False, True])
def test_renaming_and_archiving(site, bot, events, private):
    channel = site.channel(bot, private=private)
    site.admin.api("PUT", f"/channels/{channel.id}/patch", {"display_name": "New"})
    assert json.loads(events.expect("channel_updated")["data"]["channel"])["display_name"] == "New"
    site.archive(channel)
    assert events.expect("channel_deleted")["data"]["channel_id"] == channel.id


def test_typing(alice, room, events):
    alice.api("POST", "/users/me/typing", {"channel_id": room.id})
    assert events.expect("typing")["data"] == {"user_id": alice.id, "parent_id": ""}


def test_a_revoked_token_leaves_the_socket_open_but_useless(site):
    bot = site.bot()
    [token] = site.admin.api("GET", f"/users/{bot.id}/tokens")
    assert not token.get("token")
    with bot.events() as events:
        events.expect("hello")
        site.admin.api("POST", "/users/tokens/revoke", {"token_id": token["id"]})
        assert bot.request("GET", "/users/me").status_code == 401
        assert events.ask("ping")["error"]["status_code"] == 401
