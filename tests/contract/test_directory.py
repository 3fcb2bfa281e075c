"""Users, bots, teams and channels: finding them, and who may."""

import pytest

from tests.support.mattermost.client import unique


def test_errors(site, bot):
    response = site.request("a" * 26, "GET", "/users/me")
    assert response.status_code == response.json()["status_code"] == 401
    assert bot.request("GET", "/no/such/route").status_code == 404
    assert bot.request("GET", f"/users/username/{unique('nobody')}").status_code == 404


def test_the_server_describes_itself(site, bot):
    assert site.request(None, "GET", "/system/ping").json()["status"] == "OK"
    config = bot.api("GET", "/config/client", params={"format": "old"})
    assert config["EnableBotAccountCreation"] == "true"
    assert int(config["MaxFileSize"]) > 0


def test_only_the_user_record_tells_a_bot_from_a_person(alice, bot):
    users = bot.api("POST", "/users/ids", [alice.id, bot.id, "a" * 26])
    assert {user["id"]: user.get("is_bot") for user in users} == {alice.id: None, bot.id: True}
    users = bot.api("POST", "/users/usernames", [alice.name, unique("nobody")])
    assert [user["id"] for user in users] == [alice.id]


def test_bots_and_tokens_need_an_administrator(site, alice, bot):
    assert alice.request("POST", "/bots", {"username": unique("bot")}).status_code == 403
    token = {"description": "x"}
    assert alice.request("POST", f"/users/{bot.id}/tokens", token).status_code == 403
    assert site.admin.request("POST", f"/users/{alice.id}/tokens", token).status_code == 501
    assert site.admin.request("POST", "/bots", {"username": alice.name}).status_code == 400


def test_a_new_bot_writes_to_its_owner(site, bot):
    [post] = bot.posts(bot.direct(site.admin))
    assert (post["user_id"], post["type"]) == (bot.id, "add_bot_teams_channels")


def test_a_disabled_bots_token_works_again_once_it_is_enabled(site):
    bot, admin = site.bot(), site.admin
    admin.api("POST", f"/bots/{bot.id}/disable")
    assert bot.request("GET", "/users/me").status_code == 401
    assert admin.request("GET", f"/bots/{bot.id}").status_code == 404
    assert admin.api("GET", f"/users/username/{bot.name}")["delete_at"] > 0
    admin.api("POST", f"/bots/{bot.id}/enable")
    assert admin.api("GET", f"/bots/{bot.id}")["owner_id"] == admin.id
    assert bot.api("GET", "/users/me")["id"] == bot.id


def test_the_team_comes_before_the_channel_and_both_can_be_repeated(site, room):
    user_id = site.admin.api("POST", "/bots", {"username": unique("bot")})["user_id"]
    member = {"team_id": site.team.id, "user_id": user_id}
    channel, team = f"/channels/{room.id}/members", f"/teams/{site.team.id}/members"
    statuses = [
        site.admin.request("POST", path, member).status_code
        for path in (channel, team, team, channel, channel)
    ]
    assert statuses == [404, 201, 201, 201, 201]


@pytest.mark.parametrize("private", [False, True])
def test_what_a_non_member_may_do(site, alice, bot, private):
    channel = site.channel(alice, private=private)
    path = f"/channels/{channel.id}"
    assert bot.request("GET", f"{path}/posts").status_code == 403
    assert bot.request("POST", f"{path}/members/ids", [alice.id]).status_code == 403
    assert bot.request("POST", "/posts", {"channel_id": channel.id}).status_code == 403
    assert bot.request("GET", path).status_code == (403 if private else 200)
    by_name = bot.request("GET", f"/teams/{site.team.id}/channels/name/{channel.name}")
    assert by_name.status_code == (404 if private else 200)
    joining = bot.request("POST", f"{path}/members", {"user_id": bot.id})
    assert joining.status_code == (403 if private else 201)


def test_members(site, alice, bot, room):
    site.remove(room, alice)
    path = f"/channels/{room.id}/members"
    assert [m["user_id"] for m in bot.api("POST", f"{path}/ids", [alice.id, bot.id])] == [bot.id]
    assert bot.request("GET", f"{path}/{alice.id}").status_code == 404


def test_a_teams_channel_list_has_direct_messages_and_no_archived_channel(site, alice, bot, room):
    direct, archived = alice.direct(bot), site.channel(bot)
    site.archive(archived)
    assert [team["id"] for team in bot.api("GET", "/users/me/teams")] == [site.team.id]
    assert bot.api("GET", f"/teams/name/{site.team.name}")["id"] == site.team.id
    channels = bot.api("GET", f"/users/me/teams/{site.team.id}/channels")
    names = {channel["name"] for channel in channels}
    assert {room.name, direct.name, "town-square", "off-topic"} <= names
    assert archived.name not in names
