"""A work order with instant seats, and reading it, on a small and a large repository."""

import os
import subprocess
import tempfile
import time
from collections import Counter
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from bench.stage import leave_the_network, show, stage
from bench.why import SEATS, add_commits, median_ms
from tests.support.crew import PYTHON, Crew, start
from tests.support.repositories import repository

SIZES = {20: 5, 20_000: 2}
"""Files, and how many orders are timed."""


def prepare(team, name, files):
    helix, source = team.helix, repository(team.helix.directory / name, None, "--bare")
    add_commits(source, [PYTHON | {f"d{n // 100}/f{n}.txt": f"{n}\n" * 50 for n in range(files)}])
    helix.trace(team.say("Hello", channel=(room := team.room("ada"))))
    helix.call("workspace.create", name=name, source=str(source))
    helix.call("workspace.attach", name=name, room=room.id)
    return room


def run(team, name):
    """An order of one step, and the seconds that led up to each kind of event."""
    number = start(team, name, "write a.txt")
    while (events := team.helix.call("order.events", order=number))[-1]["state"] != "ready":
        assert events[-1]["state"] in ("waiting", "running"), events[-1]
        time.sleep(0.2)
    seconds = Counter()
    for pair in pairwise(events):
        before, after = (datetime.fromisoformat(event["at"]) for event in pair)
        seconds[f"{pair[1]['event']} {pair[1].get('phase', '')}"] += (
            after - before
        ).total_seconds()
    return number, seconds


def read(team, room, word, number):
    helix, ada = team.helix, team.site.user_id("ada")
    env = helix.env | {"PYTHONPATH": str(Path(__file__).parents[1])}

    def command():
        argv = helix.argv("order", word, number)
        subprocess.run(argv, env=env, check=True, stdout=subprocess.DEVNULL)

    def chat():
        team.say(f"@ada order {word} {number}", channel=room)
        socket.expect("posted", timeout=60, user_id=ada)

    helix.quiet()
    with team.alice.events() as socket:
        ways = lambda: helix.call(f"order.{word}", order=number), command, chat
        return [median_ms(ask) for ask in ways]


if __name__ == "__main__":
    leave_the_network()
    with stage(seats=SEATS) as team, tempfile.TemporaryDirectory() as cache:
        team.helix.env["PYTHONPYCACHEPREFIX"] = cache  # as installed: compiled once
        Crew(team)
        for files, count in SIZES.items():
            room = prepare(team, name := f"p{files}", files)
            numbers, runs = zip(*(run(team, name) for _ in range(count)), strict=True)
            show(f"{files:,} files, mean of {count}", width=30)
            spent = sum(runs, Counter())
            for what, seconds in {"start to ready": spent.total(), **spent}.items():
                show(f"  {what}", f"{seconds / count * 1000:.0f} ms", width=30)
            show("", "socket", "command", "chat", width=30)
            for word in ("show", "diff"):
                show(f"  order {word}", *read(team, room, word, numbers[-1]), width=30)
        show(f"Load {os.getloadavg()[0]:.1f}")
