"""Making a channel beside another, through Helix's own client."""

import pytest
import trio

from helix_actors.chat.interface import ChatRefused, ChatUnavailable
from helix_actors.chat.mattermost.client import Mattermost
from helix_actors.credentials import Bot
from tests.support.mattermost.client import Channel, Site, unique


def branch_off(bot, origin, name, purpose="Order 1", others=(), person=None):
    invited = [person] if person else []
    bots = {each.name: Bot(user_id=each.id, token=each.token) for each in (bot, *others)}

    async def run():
        chat = Mattermost(bot.site.url, lambda: bots)
        try:
            return await chat.branch_off(bot.name, origin.id, name, purpose, list(bots), invited)
        finally:
            await chat.aclose()

    return bot.api("GET", f"/channels/{trio.run(run)}")


def members(bot, channel):
    return {each["user_id"] for each in bot.api("GET", f"/channels/{channel['id']}/members")}


def test_a_public_origin_gives_a_public_channel_with_the_seats_and_the_person(site, alice, bot):
    other, origin = site.bot(), site.channel(bot)
    with bot.events() as events:
        events.expect("hello")
        made = branch_off(bot, origin, "_order.1.", unique("p"), [other], alice.name)
        assert events.expect("channel_created")["data"]["channel_id"] == made["id"]
    assert (made["type"], made["name"], made["team_id"]) == ("O", "order-1", site.team.id)
    assert members(bot, made) == {bot.id, other.id, alice.id}


def test_a_private_origin_gives_its_people_and_nobody_else(site, alice, bot):
    origin, outsider = site.channel(alice, bot, site.bot(), private=True), site.person()
    made = branch_off(bot, origin, unique("o"), unique("p"), person=outsider.name)
    assert (made["type"], members(bot, made)) == ("P", {bot.id, alice.id, site.admin.id})


def test_a_direct_message_gives_a_private_channel(alice, bot):
    made = branch_off(bot, alice.direct(bot), "x", unique("p"))
    assert (made["type"], members(bot, made)) == ("P", {bot.id, alice.id})


def test_a_person_who_is_unknown_or_of_another_team_is_left_out(site, bot, room):
    with Site(site.url, site.admin_token) as elsewhere:
        for name in (unique("nobody"), elsewhere.person().name):
            made = branch_off(bot, room, unique("o"), unique("p"), person=name)
            assert members(bot, made) == {bot.id}


def test_only_its_own_live_channel_for_the_purpose_is_taken_up(site, bot, room):
    name, purpose = site.channel(private=True).name, unique("p") * 30
    first = branch_off(bot, room, name, purpose)
    assert first["name"] == f"{name}-2"
    assert branch_off(bot, room, name, purpose)["id"] == first["id"]
    assert branch_off(bot, room, name, purpose + "!")["name"] == f"{name}-3"
    site.archive(Channel(first["id"], name))
    assert branch_off(bot, room, name, purpose)["name"] == f"{name}-4"
    site.make_private(room)
    assert branch_off(bot, room, name, purpose)["type"] == "P"


def test_a_lookalike_is_not_adopted_and_a_long_name_is_cut(site, alice, bot, room):
    name, purpose = unique("o").ljust(64, "x"), unique("p")
    fields = {"team_id": site.team.id, "name": name, "display_name": "x", "purpose": purpose}
    site.add(Channel(alice.api("POST", "/channels", fields | {"type": "O"})["id"], name), bot)
    assert branch_off(bot, room, name + "yyy", purpose)["name"] == name[:62] + "-2"


@pytest.mark.parametrize("path", ["/channels", r"/channels/\w+/members"])
def test_a_lost_answer_is_made_good_by_a_repeat(standin, path):
    with Site(standin.url, standin.admin_token) as site:
        alice, bot = site.person(), site.bot()
        origin = site.channel(alice, bot, private=True)
        standin.lose_next_response("POST", path)
        with pytest.raises(ChatUnavailable):
            branch_off(bot, origin, "order-1")
        made = branch_off(bot, origin, "order-1")
        assert (made["name"], members(bot, made)) == ("order-1", {bot.id, alice.id, site.admin.id})


def test_a_refusal_names_the_cure(standin):
    with Site(standin.url, standin.admin_token) as site:
        origin = site.channel(bot := site.bot())
        standin.fail_next("POST", "/channels", 403)
        with pytest.raises(ChatRefused, match="let the team's members create public channels"):
            branch_off(bot, origin, "order-1")
