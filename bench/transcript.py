"""A conversation with a 200 MB transcript, beside a new one: what each costs the daemon."""

import statistics
import sys

import psutil

from bench.local import built_in_stage
from bench.stage import leave_the_network, round_trip, show
from tests.support.bulk import bytes_read, pad
from tests.support.helix import eventually

SIZES = {"new": 0, "200 MB": 200_000_000}
ROUNDS = 30
MOST_READ = 1_000_000


def measure(team, provider, size):
    """Milliseconds to resume, for a turn and of the daemon's CPU in one, and all bytes read."""
    helix, room = team.helix, team.room("ada")
    team.answer(opening := team.ask("@ada", channel=room))
    helix.call("seat.stop", seat="ada")
    eventually(lambda: not helix.tree()["seats/ada"]["children"])
    pad(team, opening, provider, size)
    helix.call("seat.start", seat="ada")
    daemon, read = psutil.Process(helix.process.pid), bytes_read(helix)
    with team.alice.events() as socket:
        resume = round_trip(team, socket, room, "@ada {}")
        began = sum(daemon.cpu_times()[:2])
        turns = [round_trip(team, socket, room, "@ada {}") for _ in range(ROUNDS)]
        cpu = (sum(daemon.cpu_times()[:2]) - began) * 1000 / ROUNDS
    return resume, statistics.median(turns), cpu, bytes_read(helix) - read


def main():
    leave_the_network()
    show("", "resume, ms", "turn, ms", "its CPU, ms", "KB read")
    extra = []
    for provider in sys.argv[1:] or ["local", "claude"]:
        reads = []
        with built_in_stage({"ada": {"account": provider}}) as team:
            for name, size in SIZES.items():
                *times, read = measure(team, provider, size)
                show(f"{provider}, {name}", *(f"{ms:.1f}" for ms in times), read // 1000)
                reads.append(read)
        extra.append(reads[1] - reads[0])
    sys.exit("the long transcript was read" if max(extra) > MOST_READ else 0)


if __name__ == "__main__":
    main()
