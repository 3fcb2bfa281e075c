"""What the daemon holds through 100,000 turns and 1,000 restarts of seats."""

import argparse
import sys
from contextlib import suppress

import psutil

from bench.load import Meter, keep_busy, own_mib
from bench.stage import leave_the_network, round_trip, show, stage

SEATS = {"helix": {"account": "local"}, "claude": {"account": "claude"}}
ROOMS, REPORTS, TURNS_A_RESTART = 20, 10, 100
SETTLING_SECONDS = 2
"""Without an event. Reactions fall behind the replies at this pace."""
GROWTH = {"MiB": 3, "files": 4, "tasks": 4, "processes": 1}
"""Allowed from the second report to the last. A pooled connection comes and goes."""


def holdings(helix, socket):
    helix.quiet()
    with suppress(TimeoutError):
        while True:
            socket.next(SETTLING_SECONDS)
    daemon = psutil.Process(helix.process.pid)
    return {
        "MiB": round(own_mib(daemon), 1),
        "files": daemon.num_fds(),
        "tasks": helix.call("test.tasks"),
        "processes": len(helix.descendants()),
    }


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--turns", type=int, default=100_000)
    restarts = options.parse_args().turns // TURNS_A_RESTART
    leave_the_network()
    show("turns", "a second", *GROWTH)
    seen = []
    with stage(seats=SEATS) as team, team.alice.events() as socket:
        team.helix.stop()
        team.helix.up()  # as the tests run it, to count its tasks
        rooms, aside = [team.room("helix") for _ in range(ROOMS)], team.room("claude")
        for report in range(1, REPORTS + 1):
            meter = Meter(team.helix)
            for number in range(restarts // REPORTS):
                seat = "helix" if number % 10 else "claude"  # which has a program to end
                team.helix.call("seat.restart", seat=seat)
                if seat == "claude":
                    round_trip(team, socket, aside, "@claude")
                keep_busy(team, socket, rooms, TURNS_A_RESTART)
            turns = restarts // REPORTS * TURNS_A_RESTART
            rate, _ = meter.per(turns)
            seen.append(holdings(team.helix, socket))
            show(f"{report * turns:,}", f"{rate:.0f}", *seen[-1].values())
    grown = [name for name, most in GROWTH.items() if seen[-1][name] - seen[1][name] > most]
    sys.exit(f"these have grown: {', '.join(grown)}" if grown else 0)


if __name__ == "__main__":
    main()
