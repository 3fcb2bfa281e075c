"""How much Helix takes in a second, and what one flooded room or noisy terminal costs the rest."""

import argparse
import statistics
import sys
import time
from contextlib import contextmanager

from bench.load import Meter, Poster, keep_busy
from bench.stage import helper_process, leave_the_network, round_trip, show, stage
from tests.support.helix import eventually
from tests.support.mattermost import Site, StandIn
from tests.support.model.script import Run

POSTS_A_SECOND, TURNS_A_SECOND, SLOWER_MS = 2000, 200, 10
POSTS, TURNS, ROOMS, ROUNDS = 30_000, 4000, 20, 600
FLOOD_A_SECOND = 500
LOCAL = {"helix": {"account": "local"}}
NOISE = "timeout 100 yes 'a line of a very talkative build'"


def capture():
    """Live, over the WebSocket. The stand-in makes them in bursts that its socket can queue."""
    with (
        StandIn() as server,
        Site(server.url, server.admin_token) as site,
        stage(site, LOCAL) as team,
    ):
        rooms = [team.room("helix") for _ in range(ROOMS)]
        keep = "select count(*) from posts where text ~ '^chatter'"
        team.helix.trace(team.say("Hello", channel=rooms[-1]))
        meter = Meter(team.helix)
        for burst in range(POSTS // 100):
            texts = [f"chatter {burst} {n} about the plan for next week" for n in range(100)]
            server.insert_posts(rooms[burst % ROOMS], team.alice, texts, step=0, events=True)
            while server.unsent_events() > 100:
                time.sleep(0.002)
        eventually(lambda: team.helix.sql(keep) == [(POSTS,)], 120)
        return meter.per(POSTS)


def turns():
    with stage(seats=LOCAL) as team, team.alice.events() as socket:
        rooms = [team.room("helix") for _ in range(ROOMS)]
        keep_busy(team, socket, rooms, TURNS // 10)
        meter = Meter(team.helix)
        keep_busy(team, socket, rooms, TURNS)
        return meter.per(TURNS)


def neighbours():
    """By disturbance, the p99 of a turn in a quiet room, and that of the echo bot beside it."""
    seats = {**LOCAL, "codex": {"account": "codex", "tools": "auto"}}
    with stage(seats=seats) as team, team.alice.events() as socket:
        bot, sam = team.site.bot(), team.site.person()
        echoing, loud = team.room(bot), team.site.channel(sam, *seats)

        @contextmanager
        def noisy_terminal():
            team.ask("@codex", Run(NOISE), channel=loud, by=sam)
            eventually(lambda: team.helix.running("yes"))
            yield
            sam.post(loud, "@codex stop")

        def p99s():
            rooms = team.room("helix"), echoing  # a new one, since a turn slows as its window fills
            taken = [[round_trip(team, socket, r, "@helix") for r in rooms] for _ in range(ROUNDS)]
            return [statistics.quantiles(each[20:], n=100)[-1] for each in zip(*taken, strict=True)]

        with helper_process("bench.echo", team.site.url, bot.token):
            found = {"nothing": p99s()}
            with helper_process("bench.flood", "--pour", team.site.url, sam.token, loud.id):
                found[f"{FLOOD_A_SECOND} posts a second"] = p99s()
            with noisy_terminal():
                found["a noisy terminal"] = p99s()
        return found


def pour(url, token, channel_id):
    poster, due = Poster(url, token), time.perf_counter()
    print("pouring", flush=True)
    while True:
        poster.post(channel_id, "one more line of a flood of chatter")
        time.sleep(max((due := due + 1 / FLOOD_A_SECOND) - time.perf_counter(), 0))


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--pour", nargs=3, help=argparse.SUPPRESS)
    options.add_argument("parts", nargs="*", default=["capture", "turns", "neighbours"])
    args = options.parse_args()
    if args.pour:
        pour(*args.pour)
    leave_the_network()
    missed = False
    show("", "a second", "target", "daemon ms each", width=24)
    for measure, target in ((capture, POSTS_A_SECOND), (turns, TURNS_A_SECOND)):
        if measure.__name__ in args.parts:
            rate, cost = measure()
            show(measure.__name__, f"{rate:.0f}", target, f"{cost:.2f}", width=24)
            missed |= rate < target
    if "neighbours" in args.parts:
        show("p99 ms, beside", "Helix", "echo bot", "Helix slows by", width=24)
        found = neighbours()
        for name, (helix, echo) in found.items():
            slower = (helix - found["nothing"][0]) - (echo - found["nothing"][1])
            show(name, *(f"{each:.1f}" for each in (helix, echo, slower)), width=24)
            missed |= slower > SLOWER_MS
    sys.exit("a target is missed" if missed else 0)


if __name__ == "__main__":
    main()
