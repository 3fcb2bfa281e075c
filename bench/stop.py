"""From `@seat stop`, with five turns queued, until the work has ended and the room is told."""

import statistics
import sys
import time

from bench.stage import leave_the_network, show, stage
from tests.support.helix import VENDORS, living
from tests.support.model.script import Drip, Run

ALLOWED_MS = 1000
ROUNDS = 5


def spin(probe):
    while not (found := probe()):
        time.sleep(0.002)
    return found


def stop_once(team, seat, moment):
    step = Drip() if moment == "stream" else Run("sleep 603")
    question, helix = team.ask(f"@{seat}", step), team.helix
    if moment == "stream":
        step.reached.wait()
        work = helix.running("bwrap")
    else:
        work = spin(lambda: helix.running("sleep"))
    queued = [team.ask(f"@{seat}") for _ in range(5)]
    began = time.perf_counter()
    team.say(f"@{seat} stop")
    spin(lambda: team.responses(question, "stopped") and not living(work))
    took = (time.perf_counter() - began) * 1000
    team.answer(queued[-1])
    return took


def main():
    leave_the_network()
    show("stop, ms", "median", "worst", width=24)
    worst = 0
    seats = {name: {"account": name, "tools": "auto"} for name in (*VENDORS, "local")}
    with stage(seats=seats) as team:
        for seat in seats:
            for moment in ("stream", "tool"):
                taken = [stop_once(team, seat, moment) for _ in range(ROUNDS)]
                figures = f"{statistics.median(taken):.0f}", f"{max(taken):.0f}"
                show(f"{seat}, in mid-{moment}", *figures, width=24)
                worst = max(worst, *taken)
            team.helix.call("seat.stop", seat=seat)
    sys.exit(f"a stop took more than {ALLOWED_MS} ms" if worst > ALLOWED_MS else 0)


if __name__ == "__main__":
    main()
