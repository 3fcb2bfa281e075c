"""Mention to reply, beside its floor: the bare program's turn plus two chat posts.

The three are timed in rotation, so that the machine's noise falls on them alike.
"""

import argparse
import secrets
import statistics
import sys
import time
from contextlib import asynccontextmanager
from functools import partial

import trio

from bench.stage import helper_process, leave_the_network, round_trip, show, stage
from helix_actors.tools.bench import tools_for
from helix_actors.tools.tool import spec_of
from protocols.chat import Author, AuthorKind, Channel, Post, RoomKind
from protocols.prompt import INSTRUCTIONS, Brief, compose
from protocols.vendors import VENDORS
from tests.support.programs import Rig
from tests.support.talk import new_tag

ALICE = Author("", "alice", AuthorKind.HUMAN)
ALLOWED_MS = 8
WARM_UP = 5
PAUSE = 0.15
"""Between samples, for the last program to finish drawing."""


@asynccontextmanager
async def bare_program(team, vendor):
    """A program that is ready to start with a seat's settings, hook and tools, but no daemon."""
    directory = team.helix.directory / new_tag()
    rig = Rig(VENDORS[vendor], directory, team.model, instructions=INSTRUCTIONS)
    async with rig.linked(tools=[*map(spec_of, tools_for(rig.vendor, rig.session.tools))]):
        yield rig


async def start_and_turn(rig):
    """Milliseconds from the program's launch to its answer. It resumes, if it has run before."""
    began = time.perf_counter()
    async with rig.running():
        await rig.ask(new_tag())
        return (time.perf_counter() - began) * 1000


async def bare_turn(rig, room, text):
    """The program alone, on a prompt like the one that Helix writes."""
    vendor = rig.vendor.name
    post = Post(
        id="", channel_id="", author=ALICE, text=f"@{vendor} {new_tag()} {text}", created_at=0
    )
    channel = Channel(room.id, RoomKind.CHANNEL, room.name)
    brief = Brief(marker=secrets.token_hex(6), seat=vendor, channel=channel, message=post)
    prompt = rig.vendor.spell(compose(brief).text)
    await rig.terminal.wait_for_input_box()
    began = time.perf_counter()
    await rig.type(prompt)
    await rig.until(lambda progress: progress.outcome)
    return (time.perf_counter() - began) * 1000


async def sample(team, socket, echo_room, vendor, text, rounds):
    room = team.room(vendor)

    def through(channel):
        return partial(
            trio.to_thread.run_sync, round_trip, team, socket, channel, f"@{vendor} {{}} {text}"
        )

    async with bare_program(team, vendor) as rig, rig.running():
        measures = through(room), partial(bare_turn, rig, room, text), through(echo_room)
        samples = {measure: [] for measure in measures}
        for _ in range(WARM_UP + rounds):
            for measure, taken in samples.items():
                taken.append(await measure())
                await trio.sleep(PAUSE)
    return [taken[WARM_UP:] for taken in samples.values()]


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rounds", type=int, default=120)
    options.add_argument("vendors", nargs="*", default=list(VENDORS))
    args = options.parse_args()
    leave_the_network()
    texts = {
        "60 B": "what do you think of this plan?",
        "15 KB": "one line of a long report\n" * 580,
    }
    worst = 0
    show("median ms", "Helix", "program", "two posts", "Helix adds", "Helix p90")
    with stage() as team, team.alice.events() as socket:
        bot = team.site.bot()
        echo_room = team.room(bot)
        for vendor in args.vendors:
            for size, text in texts.items():
                # A long message makes a long history, which slows the program at every turn.
                rounds = args.rounds if size == "60 B" else args.rounds // 3
                with helper_process("bench.echo", team.site.url, bot.token):
                    taken = trio.run(sample, team, socket, echo_room, vendor, text, rounds)
                helix = taken[0]
                added = statistics.median(h - b - p for h, b, p in zip(*taken, strict=True))
                figures = (
                    *map(statistics.median, taken),
                    added,
                    statistics.quantiles(helix, n=10)[-1],
                )
                show(f"{vendor}, {size}", *(f"{figure:.1f}" for figure in figures))
                worst = max(worst, added)
    sys.exit(f"Helix adds more than {ALLOWED_MS} ms" if worst > ALLOWED_MS else 0)


if __name__ == "__main__":
    main()
