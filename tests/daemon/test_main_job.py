"""From `helix init` to three vendors answering one mention."""

import json
import stat

import pytest

from tests.support.helix import VENDORS
from tests.support.model.script import Hold, Say
from tests.support.talk import open_team


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with open_team(tmp_path_factory.mktemp("main"), up=False) as team:
        team.helix.up(module="helix_actors")
        yield team


def test_three_vendors_work_at_once_and_each_answers_under_its_own_name(team):
    holds = {vendor: Hold(Say(f"{vendor} thinks so")) for vendor in VENDORS}
    question = team.ask("@claude @codex @gemini what do you think?", lambda r: holds[r.vendor])
    assert all(hold.reached.wait(60) for hold in holds.values())
    for count, vendor in enumerate(reversed(VENDORS), start=1):
        holds[vendor].released.set()
        team.answers(question, count)
    said = [(post["seat"], post["message"], post["root_id"]) for post in team.answers(question, 3)]
    assert said == [(vendor, f"{vendor} thinks so", "") for vendor in reversed(VENDORS)]


def test_a_long_answer_arrives_whole_in_fenced_parts_and_pings_nobody(team):
    code = [f"print({number})  # {'x' * 60}" for number in range(600)]
    answer = "\n".join(["@channel look:", "```python", *code, "```", "That is all, @all."])
    question = team.ask("@codex", Say(answer))
    team.answers(question, 3)
    team.helix.quiet()
    parts = [post["message"] for post in team.answers(question)]
    assert all(part.count("```") in (0, 2) for part in parts)
    lines = [line for part in parts for line in part.split("\n") if line and "```" not in line]
    assert lines == ["@\u200bchannel look:", *code, "That is all, @\u200ball."]
    assert [turn["state"] for turn in team.helix.trace(question)["turns"]] == ["posted"]


def test_init_is_safe_to_repeat_and_keeps_no_admin_token(team):
    helix, home = team.helix, team.helix.home
    tokens = home.tokens_file.read_text()
    assert "unaddressed" in helix.init(team.channel)
    assert home.tokens_file.read_text() == tokens
    assert set(json.loads(tokens)) == set(VENDORS)
    assert stat.S_IMODE(home.tokens_file.stat().st_mode) == 0o600
    secret = team.site.admin_token.encode()
    assert not [p for p in home.state.rglob("*") if p.is_file() and secret in p.read_bytes()]


def test_mapping_a_channel_imports_its_history_without_answering_it(team):
    channel = team.site.channel(team.alice)
    earlier = team.ask("@claude were you here?", channel=channel)
    team.helix.init(channel)
    assert earlier["tag"] in team.prompt(team.ask("@claude and now?", channel=channel))
    assert team.asked(earlier) == []
