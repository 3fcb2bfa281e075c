"""A council and what was written while Helix could not hear."""

import pytest

from tests.support.council import Brake, convene, ended, resting, seat_council, until
from tests.support.mattermost import Site, StandIn
from tests.support.talk import open_team

SEATS = {name: {"account": "local"} for name in ("ada", "bo")}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with (
        StandIn() as server,
        Site(server.url, server.admin_token) as site,
        open_team(tmp_path_factory.mktemp("gaps"), SEATS, site=site) as team,
    ):
        team.name_operators("alice")
        team.server = server
        yield team


def lose_sockets(team):
    team.server.fail_next("GET", "/websocket", 503, times=1000)
    team.server.cut_sockets(resumable=False)
    team.helix.until(lambda now: not any(seat["connected"] for seat in now["seats"].values()))


def stall_catching_up(team):
    reading = team.server.hold_next("GET", "/channels/.*/posts", times=1000, bots_only=True)
    team.server.cut_sockets(resumable=False)
    reading.wait()


@pytest.mark.parametrize("deafen", [lose_sockets, stall_catching_up])
def test_closing_waits_for_what_was_said_in_a_gap(team, deafen):
    views = seat_council(team, bo=(brake := Brake()))
    opening = convene(team, "ada", "bo")
    until(team, opening, resting("ada"))
    assert brake.reached.wait(60)
    team.server.insert_posts(team.channel, team.alice, ["Mind the backups."], root=opening)
    deafen(team)
    brake.release()
    assert until(team, opening, resting("ada", "bo"))["phase"] == "open"
    team.server.clear_faults()
    assert ended(team, opening)["phase"] == "agreed"
    for seat in SEATS:
        assert any("backups" in view.text and not view.agrees for view in views[seat])


def test_an_opening_that_is_overdue_starts_nothing(team):
    team.configure(limits={"overdue_hours": 1e-9})
    team.helix.stop()
    opening = convene(team, "ada", "bo")
    team.helix.up()
    assert "too long ago" in team.notice(opening, "refused")
    assert team.responses(opening, "council") == []
