"""What idle workspaces cost, and what a turn costs more on another host.

A seat's turn in a local workspace and in one behind an sshd on loopback are timed in rotation.
"""

import argparse
import statistics
import sys
import time

import psutil

from bench.load import own_mib
from bench.stage import leave_the_network, round_trip, show, stage
from tests.support.helix import VENDORS
from tests.support.sshd import HOST, open_sshd

IDLE_WORKSPACES = 200
IDLE_PERCENT = 2
ALLOWED_MIB = 5
ALLOWED_MS = 10
WARM_UP = 5
PAUSE = 0.15
SEATS = {name: {"account": name} for name in (*VENDORS, "local")}


def project(team, name, room, **settings):
    team.helix.call("workspace.create", name=name, **settings)
    team.helix.call("workspace.attach", name=name, room=room.id)
    return room


def started(helix):
    """The daemon's memory in MiB, and its processes but for PostgreSQL's, after a fresh start."""
    helix.stop()
    helix.up(module="helix_actors")
    daemon = psutil.Process(helix.process.pid)
    while daemon.cpu_percent(interval=3) > IDLE_PERCENT:  # until every room has caught up
        pass
    others = [process for process in helix.descendants() if process.name() != "postgres"]
    return own_mib(daemon), len(others)


def idle_cost(team):
    """Each workspace has a channel, whose room is counted too."""
    before = started(team.helix)
    for number in range(IDLE_WORKSPACES):
        room = team.room("local")
        team.helix.trace(team.say("Hello", channel=room))
        project(team, f"idle-{number}", room)
    memory, processes = (now - then for now, then in zip(started(team.helix), before, strict=True))
    show(f"{IDLE_WORKSPACES} idle", f"{memory:.1f} MiB", f"{processes} processes")
    return memory < ALLOWED_MIB and not processes


def remote_cost(team, socket, seat, text, rounds):
    places = {"near": {}, "far": {"host": HOST}}
    samples = {}
    for place, settings in places.items():
        team.helix.trace(team.say("Hello", channel=(room := team.room(seat))))
        samples[project(team, f"{place}-{room.id}", room, **settings).id] = room, []
    for _ in range(WARM_UP + rounds):
        for room, taken in samples.values():
            taken.append(round_trip(team, socket, room, f"@{seat} {{}} {text}"))
            time.sleep(PAUSE)
    near, far = (taken[WARM_UP:] for _, taken in samples.values())
    added = statistics.median(f - n for f, n in zip(far, near, strict=True))
    return statistics.median(near), statistics.median(far), added


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rounds", type=int, default=60)
    options.add_argument("seats", nargs="*", default=list(SEATS))
    args = options.parse_args()
    leave_the_network()
    texts = {"60 B": "what do you think?", "15 KB": "one line of a long report\n" * 580}
    with stage(seats=SEATS) as team:
        passed = idle_cost(team)
    show("median ms", "local", "remote", "SSH adds")
    with (
        stage(seats=SEATS) as team,
        open_sshd(team.helix.directory / "far", team.helix),
        team.alice.events() as socket,
    ):
        for seat in args.seats:
            for size, text in texts.items():
                rounds = args.rounds if size == "60 B" else args.rounds // 3
                figures = remote_cost(team, socket, seat, text, rounds)
                show(f"{seat}, {size}", *(f"{figure:.1f}" for figure in figures))
                passed &= figures[-1] < ALLOWED_MS
    sys.exit(0 if passed else f"the budgets are {ALLOWED_MIB} MiB, no process, and {ALLOWED_MS} ms")


if __name__ == "__main__":
    main()
