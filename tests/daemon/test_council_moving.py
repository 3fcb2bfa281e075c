"""A council's record through a backup, and through its room's move."""

import pytest

from tests.support.council import (
    Brake,
    convene,
    council_of,
    ended,
    posted_once,
    resting,
    results,
    seat_council,
    status_shows,
    until,
)
from tests.support.helix import Helix, eventually
from tests.support.talk import Team, open_team

SEATS = {name: {"account": "local"} for name in ("ada", "helix")}


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backup.tar.gz"


@pytest.mark.exhaustive
def test_a_restored_council_carries_on_and_nothing_since_the_backup_is_done_again(
    tmp_path, archive
):
    with open_team(tmp_path / "old", SEATS) as team:
        team.name_operators("alice")
        seat_council(team)
        first, second = (convene(team, *SEATS, channel=team.room(*SEATS)) for _ in range(2))
        saved = [ended(team, opening) for opening in (first, second)]
        status_shows(team, first, ": agreed")
        team.helix.quiet()
        team.helix.cli("backup", archive)
        team.say("@helix council plan", second)
        results(team, second, 2)
        results(team, convene(team, *SEATS))
        team.helix.quiet()
        team.helix.stop()

        with Helix(tmp_path / "new", team.site, team.model, SEATS) as team.helix:
            team.helix.home.config_file.unlink()
            team.helix.cli("restore", archive)
            team.helix.init(team.channel)
            team.helix.up()
            for channel in (team.channel, second["channel"]):  # so each has caught up
                team.answer(team.ask("@ada", channel=channel))
            assert [council_of(team, opening) for opening in (first, second)] == saved
            team.say("@helix council plan", first)
            assert "Split the table" in results(team, first, 2)[1]["document"]
            status_shows(team, first, "version 2")
            posted_once(team, first)
            assert council_of(team, second) == saved[1]
            assert len(team.helix.call("council.list")) == 2


@pytest.mark.exhaustive
def test_a_room_moves_once_its_council_has_finished(tmp_path, site):
    with open_team(tmp_path, SEATS, chat="built-in") as before:
        helix = before.helix
        before.name_operators("alice")
        seat_council(before, helix=(brake := Brake()))
        until(before, opening := convene(before, *SEATS), resting("ada"))
        helix.site = site
        after = Team(helix)
        helix.cli(*helix.init_args(after.channel), "--url", site.url, "--brain", "local")
        eventually(lambda: any(r["id"] == after.channel.id for r in helix.call("room.list")))
        move = "room", "move", "general", after.channel.name
        assert "council 1 is sitting" in helix.refusal(*move)
        brake.release()
        council = ended(before, opening)
        helix.cli(*move)

        assert council_of(before, opening) == council
        (kept,) = helix.call("document.list", room=after.channel.name)
        assert kept["name"] == "council-1.md"
        assert "has moved" in before.notice(before.say("@helix council plan", opening), "refused")
        assert "has agreed" in after.prompt(after.ask("@ada"))
        again = {"room": after.channel.name, "question": "Now?", "seats": dict.fromkeys(SEATS, "")}
        thread = helix.call("council.open", **again)["thread"]
        assert ended(after, {"id": thread, "root_id": ""})["phase"] == "agreed"
