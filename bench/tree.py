"""Listing a small tree and a large one, from the command line, the socket and the page."""

import statistics
import tempfile
import time
from pathlib import Path

from bench.stage import show
from tests.support.talk import open_team

SIZES = (5, 200)
CHANNELS_EACH = 5
ROUNDS = 21


def grow(team, numbers):
    """The channels have no seat, so each is given its room here."""
    for number in numbers:
        project = team.helix.call("workspace.create", name=f"project-{number}")
        channels = [team.room() for _ in range(CHANNELS_EACH)]
        team.helix.sql(
            """insert into rooms (chat_id, name, kind, node_id)
               select *, 'channel', $3 from unnest($1::text[], $2::text[])""",
            *([each.id for each in channels], [each.name for each in channels], project["id"]),
        )


def median_ms(ask):
    samples = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        ask()
        samples.append(time.perf_counter() - began)
    return f"{statistics.median(samples) * 1000:.1f} ms"


def main():
    seats = {"helix": {"account": "local"}}
    with (
        tempfile.TemporaryDirectory() as home,
        open_team(Path(home), seats, chat="built-in") as team,
    ):
        ways = {
            "the action": lambda: team.helix.call("workspace.list"),
            "/api/tree": lambda: team.alice.api("GET", "/tree"),
            "the command": lambda: team.helix.cli("workspace", "list"),
        }
        show("projects", *ways)
        for before, size in zip((0, *SIZES), SIZES, strict=False):
            grow(team, range(before, size))
            show(str(size), *map(median_ms, ways.values()))
        team.helix.log_file.unlink()  # or it is printed


if __name__ == "__main__":
    main()
