"""How soon Helix is back: after an outage full of posts, and after a seat's program is killed."""

import os
import signal
import statistics
import sys
import time
from functools import partial

import trio

from bench.stage import leave_the_network, round_trip, show, stage
from bench.turn import bare_program, start_and_turn
from protocols.vendors import VENDORS
from tests.support.helix import eventually
from tests.support.mattermost import Site, StandIn
from tests.support.talk import new_tag

POSTS, SHARING_A_MILLISECOND, CATCH_UP_ALLOWED_MS = 5000, 100, 5000
KILLS, RESTART_ALLOWED_MS = 15, 100


def catch_up():
    """From the daemon's launch until every post of the outage is committed."""
    with (
        StandIn() as server,
        Site(server.url, server.admin_token) as site,
        stage(site=site) as team,
    ):
        helix = team.helix
        helix.trace(team.ask("before the outage"))
        helix.stop()
        now = int(time.time() * 1000)
        for burst in range(POSTS // SHARING_A_MILLISECOND):
            texts = [f"missed {new_tag()}" for _ in range(SHARING_A_MILLISECOND)]
            server.insert_posts(team.channel, team.alice, texts, create_at=now + burst, step=0)
        began = time.perf_counter()
        helix.up(module="helix_actors")
        eventually(
            lambda: helix.sql("select count(*) from posts where text ~ '^missed'") == [(POSTS,)]
        )
        return (time.perf_counter() - began) * 1000


async def restarts(team, socket, vendor):
    """Kill to next answer, in rotation with the confined program's own resume and turn."""
    room = team.room(vendor)

    def killed():
        pid = team.helix.program_pid(vendor, room)
        began = time.perf_counter()
        os.kill(pid, signal.SIGKILL)
        round_trip(team, socket, room, f"@{vendor}")
        return (time.perf_counter() - began) * 1000

    round_trip(team, socket, room, f"@{vendor}")
    async with bare_program(team, vendor) as rig:
        await start_and_turn(rig)
        measures = partial(trio.to_thread.run_sync, killed), partial(start_and_turn, rig)
        samples = {measure: [] for measure in measures}
        for _ in range(KILLS):
            for measure, taken in samples.items():
                await trio.sleep(0.5)
                taken.append(await measure())
    return samples.values()


def main():
    leave_the_network()
    caught_up = catch_up()
    show(f"{POSTS} posts, ms", f"{caught_up:.0f}")
    worst = 0
    show("median ms", "after a kill", "program", "Helix adds")
    with stage() as team, team.alice.events() as socket:
        for vendor in VENDORS:
            helix, program = trio.run(restarts, team, socket, vendor)
            added = statistics.median(h - p for h, p in zip(helix, program, strict=True))
            figures = statistics.median(helix), statistics.median(program), added
            show(vendor, *(f"{figure:.0f}" for figure in figures))
            worst = max(worst, added)
    if caught_up > CATCH_UP_ALLOWED_MS or worst > RESTART_ALLOWED_MS:
        sys.exit("recovery is slower than allowed")


if __name__ == "__main__":
    main()
