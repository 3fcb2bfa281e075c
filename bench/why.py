"""`helix why` at the socket, as a command and in the chat, on small and large repositories."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from bench.stage import leave_the_network, show, stage
from tests.support.crew import Crew, at_rest, start
from tests.support.repositories import git, repository

SEATS = {"ada": {"account": "local", "tools": "auto"}}
RUNS = 9
SIZES = ((20, 10), (20_000, 20_000))
"""Files, and people's commits: half before the order, and half after it."""
PLACES = {
    "an order's line": "d0/cart.py:1",
    "after 3 edits": "d0/cart.py:2",
    "by its name alone": "cart.py:1",
    "from no order": "d0/f0.txt:1",
}


def add_commits(source, changes):
    """Each change is some files' new texts."""
    has_tip = bool(git(source, "branch"))
    stream = []
    for number, files in enumerate(changes):
        stream.append("commit refs/heads/trunk\ncommitter alice <alice> now\ndata 4\nEdit\n")
        stream += ["from refs/heads/trunk^0\n"] * (has_tip and not number)
        stream += (f"M 644 inline {p}\ndata {len(text)}\n{text}\n" for p, text in files.items())
    words = "git", "-C", source, "fast-import", "--quiet", "--date-format=now"
    subprocess.run(words, input="".join(stream), text=True, check=True)


def elsewhere(files, numbers):
    for number in numbers:
        file = 1 + number * 7919 % (files - 1)
        yield {f"d{file // 100}/f{file}.txt": f"edit {number}\n" * 50}


def prepare(team, name, files, commits):
    helix, source = team.helix, repository(team.helix.directory / name, None, "--bare")
    first = {f"d{n // 100}/f{n}.txt": f"line {n}\n" * 50 for n in range(files)}
    add_commits(source, [first, *elsewhere(files, range(commits // 2))])
    helix.trace(team.say("Hello", channel=(room := team.room("ada"))))
    helix.call("workspace.create", name=name, source=str(source))
    helix.call("workspace.attach", name=name, room=room.id)
    Crew(team).commands["Add a cart"] = r"printf 'ITEMS = []\nLIMIT = 0\n' > d0/cart.py"
    number = at_rest(team, start(team, name, "Add a cart"))["id"]
    helix.call("order.merge", order=number)
    helix.call("order.push", order=number)
    edits = [{"d0/cart.py": f"ITEMS = []\nLIMIT = {n}\n"} for n in (1, 2, 3)]
    add_commits(source, [*edits, *elsewhere(files, range(commits // 2, commits))])
    helix.cli("workspace", "fetch", name)
    git(source, "clone", "--quiet", ".", clone := source.with_name(f"{name}-clone"))
    return room, clone


def median_ms(ask):
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        ask()
        times.append((time.perf_counter() - began) * 1000)
    return f"{statistics.median(times):.0f} ms"


def measure(team, name, room, clone, place):
    helix = team.helix
    env = helix.env | {"PYTHONPATH": str(Path(__file__).parents[1])}

    def command():
        argv = helix.argv("why", place)
        subprocess.run(argv, env=env, cwd=clone, check=True, stdout=subprocess.DEVNULL)

    def chat():
        team.say(f"@ada why {place}", channel=room)
        socket.expect("posted", timeout=60, user_id=ada)

    ada = team.site.user_id("ada")
    with team.alice.events() as socket:
        ways = lambda: helix.call("why", place=place, project=name), command, chat
        return [median_ms(ask) for ask in ways]


if __name__ == "__main__":
    leave_the_network()
    with stage(seats=SEATS) as team, tempfile.TemporaryDirectory() as cache:
        team.helix.env["PYTHONPYCACHEPREFIX"] = cache  # as installed: compiled once
        for files, commits in SIZES:
            room, clone = prepare(team, name := f"p{files}-{commits}", files, commits)
            show(f"{files:,} files, {commits:,} commits", "socket", "command", "chat", width=30)
            for what, place in PLACES.items():
                show(f"  {what}", *measure(team, name, room, clone, place), width=30)
        show(f"Load {os.getloadavg()[0]:.1f}")
