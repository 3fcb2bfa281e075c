"""The mention tables against a real server. The stand-in does not parse mentions."""

import re

import pytest

from tests.contract.mention_cases import BROADCASTS, CASES
from tests.support.mattermost.fixtures import real_server

pytestmark = pytest.mark.skipif(not real_server(), reason="needs a real Mattermost server")


@pytest.fixture(scope="module")
def notifies(site, bot):
    bob = site.person("bob")
    channel = site.channel(bot, bob)
    with bob.events() as events:
        events.expect("hello")
        # @here reaches only those who are online.
        bob.api("PUT", f"/users/{bob.id}/status", {"user_id": bob.id, "status": "online"})

        def check(text):
            event = events.expect("posted", id=bot.post(channel, text)["id"])
            return bob.id in event["data"].get("mentions", "")

        yield check


@pytest.mark.parametrize(("text", "expected"), CASES + BROADCASTS)
def test_who_is_notified(notifies, text, expected):
    assert notifies(text) == expected


@pytest.mark.parametrize("text", [text for text, pings in BROADCASTS if pings])
def test_a_zero_width_space_after_any_spelling_of_the_at_sign_stops_a_broadcast(notifies, text):
    assert not notifies(re.sub(r"(?i)@|&#0*64;|&#x0*40;|&commat;", "\\g<0>\u200b", text))
