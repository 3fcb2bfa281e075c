"""A council of local seats, in both chats."""

import pytest

from tests.support.council import ended, seat_council
from tests.support.talk import open_team

SEATS = ["ada", "bo", "cy", "di", "ed", "flo", "gus", "helix"]


@pytest.fixture(scope="module")
def team(tmp_path_factory, chat):
    seats = {name: {"account": "local"} for name in SEATS}
    with open_team(tmp_path_factory.mktemp("council"), seats, chat=chat) as team:
        team.name_operators("alice")
        yield team


def test_eight_simultaneous_drafts_converge(team):
    seat_council(team)
    opening = team.say(f"@helix council {' '.join(f'@{seat}' for seat in SEATS)} Tabs or spaces?")
    council = ended(team, opening)
    assert (council["phase"], council["version"]["number"]) == ("agreed", 1)
    assert max(seat["turns"] for seat in council["seats"]) <= 2
    (closing,) = team.answers(opening, topic="council-result")
    assert council["version"]["digest"] in team.alice.download(closing["file_ids"][0]).decode()
    team.helix.quiet()
