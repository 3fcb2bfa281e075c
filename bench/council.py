"""How soon a council's close is posted, and whether a slow seat delays the others."""

import itertools
import statistics
import sys
import threading
import time
from contextlib import contextmanager

from bench.local import built_in_stage, report
from bench.stage import leave_the_network, show, stage
from tests.support import council
from tests.support.council import CAST, convene, follower, resting, seat_council, until

CLOSING_MS = 50
THINKING_SECONDS, SLOWER = 0.03, 10
DELAY_MS = 5
"""The most by which a slow seat may raise the others' median, as an allowance for noise."""
ROUNDS = 20
NAMES = ["helix", "ada", "bo", "cy", "di"]
SEATS = {name: {"account": "local"} for name in NAMES}
OUTCOMES = {
    "60 B": "Shard by month, and keep the last year in one table.",
    "60 KB": "one line of a long report\n" * 2300,
}


@contextmanager
def sitting(team):
    """In a room of its own, with a person's socket open."""
    team.helix.quiet()
    team.channel = team.room(*NAMES)
    team.model.requests.clear()
    with team.alice.events() as socket:
        yield socket


def arrival(socket, wanted):
    """The next post whose text is wanted, and when it came."""
    while not wanted(text := socket.expect("posted", timeout=60)["post"]["message"]):
        pass
    return text, time.perf_counter()


def closing(team, outcome):
    """Milliseconds from the model's response with the last agreement to the closing post."""
    others_rest, agreed_at = threading.Event(), []

    def drafter(view):
        return follower(view) if view.version else view.propose(f"{outcome}{time.time()}")

    def last(view):
        action = follower(view)
        if view.version and not view.agrees:
            others_rest.wait()
            agreed_at.append(time.perf_counter())
        return action

    with sitting(team) as socket:
        seat_council(team, follower, helix=drafter, di=last)
        until(team, convene(team, *NAMES), resting(*NAMES[:-1]))
        time.sleep(0.3)  # for the status post, which is no part of this
        threading.Timer(0.05, others_rest.set).start()  # once the socket has been read up
        _, closed_at = arrival(socket, lambda text: "has agreed" in text)
    return (closed_at - agreed_at[0]) * 1000


def debating(team, slowness):
    """Milliseconds from each call to its post, and from the opening to the revision's."""
    called_at, numbers = {}, itertools.count()

    def thinking(behaviour, times=1):
        def think(view):
            time.sleep(THINKING_SECONDS * times)
            action = behaviour(view)
            if text := getattr(action, "arguments", {}).get("text"):
                called_at.setdefault(text, time.perf_counter())
            return action

        return think

    def finder(view):
        if view.calls < 3:
            return view.use("finding", text=f"Fact {next(numbers)}.")
        return follower(view)

    cast = dict(zip(NAMES, map(thinking, [*CAST[:2], finder, finder]), strict=False))
    with sitting(team) as socket:
        seat_council(team, thinking(follower, slowness), **cast)
        began, taken, text = time.perf_counter(), {}, ""
        convene(team, *NAMES)
        while "has agreed" not in text:
            text, at = arrival(socket, bool)
            for said in called_at.keys() - taken.keys():
                taken |= {said: at} if said in text else {}
    each = [(at - called_at[said]) * 1000 for said, at in taken.items()]
    return each, (taken[council.REVISION] - began) * 1000


def measure(team, chat):
    """Say whether a median is over what is allowed."""
    team.helix.config["accounts"]["local"]["context_tokens"] = 200_000
    team.name_operators("alice")
    over = []
    for size, outcome in OUTCOMES.items():
        taken = [closing(team, outcome) for _ in range(ROUNDS + 1)][1:]
        over.append(report(f"closing, {chat}, {size}", taken, CLOSING_MS))
    posts, revisions = {1: [], SLOWER: []}, {1: [], SLOWER: []}
    for _, slowness in itertools.product(range(ROUNDS // 2), posts):
        each, revision = debating(team, slowness)
        posts[slowness] += each
        revisions[slowness].append(revision)
    allowed = round(statistics.median(posts[1]) + DELAY_MS, 1)
    report("  call to post, all alike", posts[1])
    over.append(report("  call to post, one slow", posts[SLOWER], allowed))
    report("  opening to revision, all alike", revisions[1])
    report("  opening to revision, one slow", revisions[SLOWER])
    return any(over)


def main():
    leave_the_network()
    show("council, ms", "median", "p90", "allowed", width=36)
    with built_in_stage(SEATS) as team:
        over = measure(team, "built-in")
    with stage(seats=SEATS) as team:
        over |= measure(team, "Mattermost")
    sys.exit("a median is over what is allowed" if over else 0)


if __name__ == "__main__":
    main()
