"""Helix reads only the end of a transcript, however long it has grown."""

import pytest

from tests.support.bulk import bytes_read, pad
from tests.support.helix import VENDORS, eventually
from tests.support.model.script import Say
from tests.support.talk import open_team

SIZE, ALLOWED = 20_000_000, 1_000_000


@pytest.mark.parametrize(
    "provider", ["local", *(pytest.param(v, marks=pytest.mark.exhaustive) for v in VENDORS)]
)
def test_resuming_counting_and_recovering_read_only_the_end(tmp_path, provider):
    with open_team(tmp_path, {"ada": {"account": provider}}, chat="built-in") as team:
        helix, team.channel = team.helix, team.room("ada")
        team.answer(opening := team.ask("@ada"))
        helix.call("seat.stop", seat="ada")
        eventually(lambda: not helix.tree()["seats/ada"]["children"])
        pad(team, opening, provider, SIZE)
        before = bytes_read(helix)
        helix.call("seat.start", seat="ada")

        stopped, _ = team.under_way("ada")
        team.say("@ada stop")
        team.notice(stopped, "stopped")
        crashed, _ = team.under_way("ada")
        team.model.script.plans[crashed["tag"]] = [Say("recovered")]
        helix.crash(f"seats/ada/{helix.tree()['seats/ada']['children'][0]['name']}")
        assert team.answer(crashed)["message"] == "recovered"

        assert 0 < bytes_read(helix) - before < ALLOWED
        assert helix.sql("select count(*) from attempts where not counted") == [(0,)]
        assert helix.sql("select generation from conversations where provider_id <> ''") == [(1,)]
