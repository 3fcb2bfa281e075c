"""A local seat on an instant model, the daemon's start, and the commands that scripts call."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path

from bench.stage import helper_process, leave_the_network, round_trip, show, stage
from tests.support.talk import open_team

TURN_MS, STATUS_MS, START_MS = 30, 150, 1000
SEATS = {"helix": {"account": "local"}}
TEXTS = {"60 B": "what do you think of this plan?", "15 KB": "one line of a long report\n" * 580}
HELIX = Path(sys.executable).with_name("helix")


@contextmanager
def built_in_stage(seats=SEATS):
    with (
        tempfile.TemporaryDirectory() as directory,
        redirect_stdout(StringIO()),
        open_team(Path(directory), seats, chat="built-in") as team,
    ):
        yield team


def report(name, samples, allowed=None):
    """Say whether the median is over what is allowed."""
    median = statistics.median(samples)
    p90 = statistics.quantiles(samples, n=10)[-1]
    show(name, f"{median:.1f}", f"{p90:.1f}", allowed or "", width=36)
    return allowed is not None and median > allowed


def turns(team, text, rounds):
    room = team.room("helix")
    with team.alice.events() as socket:
        return [round_trip(team, socket, room, f"@helix {{}} {text}") for _ in range(rounds)][5:]


def command(helix, *args):
    began = time.perf_counter()
    subprocess.run([HELIX, *args], env=helix.env, check=True, capture_output=True)
    return (time.perf_counter() - began) * 1000


def start(helix):
    """From the launch until the link is printed."""
    began = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([HELIX, "up"], env=helix.env, **pipes) as daemon:
        next(line for line in daemon.stdout if b"#login=" in line)
        took = (time.perf_counter() - began) * 1000
        daemon.terminate()
    return took


def main():
    leave_the_network()
    show("ms", "median", "p90", "allowed", width=36)
    over = []
    with built_in_stage() as team:
        helix = team.helix
        for size, text in TEXTS.items():
            over.append(report(f"turn, built-in, {size}", turns(team, text, 300), TURN_MS))
        over.append(
            report("helix status", [command(helix, "status") for _ in range(20)], STATUS_MS)
        )
        report(
            "helix say --wait",
            [command(helix, "say", "general", "hi", "--wait") for _ in range(20)],
        )
        helix.stop()
        over.append(report("helix up, warm", [start(helix) for _ in range(10)], START_MS))
    with stage(seats=SEATS) as team:
        for size, text in TEXTS.items():
            over.append(report(f"turn, Mattermost, {size}", turns(team, text, 300), TURN_MS))
        bot = team.site.bot()
        room = team.room(bot)
        with helper_process("bench.echo", team.site.url, bot.token), team.alice.events() as socket:
            echoes = [round_trip(team, socket, room, "@echo {}") for _ in range(300)]
        report("two posts alone, Mattermost, 60 B", echoes)
    sys.exit("a median is over what is allowed" if any(over) else 0)


if __name__ == "__main__":
    main()
