"""The rows that are times: from a person's POST to the whole reply on their socket."""

import json
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import trio

from bench.peers.field import CONTENDERS, PAUSE, SEATS, TEXT, pause
from bench.stage import round_trip
from bench.turn import ALLOWED_MS, WARM_UP, bare_program, bare_turn, start_and_turn
from protocols.vendors import VENDORS
from tests.support.talk import new_tag

WARM_MS, OVER_FLOOR_P99_MS = {"local": 30}, 25
THREAD_MS = {"local": 30, "claude": 190}
FIRST_MS, OVER_PROGRAM_MS = {"local": 100}, 100
MENTIONS, BURST_MS = 30, {"local": 1200, "claude": 4400}
LAUNCH_MS = {"local": 1300, "claude": 1300}


def since(began):
    return (time.perf_counter() - began) * 1000


def p99(samples):
    return statistics.quantiles(samples, n=100, method="inclusive")[-1]


def medians(samples):
    return {name: statistics.median(taken) for name, taken in samples.items()}


def connection_to(model):
    return HTTPConnection(urlsplit(model.base_url("local")).netloc)


def bare_request(model, connection):
    """The model alone, on the request that Helix has just sent it."""
    body = json.dumps(model.requests[-1].body).encode()
    began = time.perf_counter()
    connection.request("POST", "/local/v1/chat/completions", body)
    connection.getresponse().read()
    return since(began)


def warm(field, table, rounds=40):
    """Replies in one thread. A seat's floor is the echo bot plus its program or model alone."""
    team, through, bare = field.team, defaultdict(list), defaultdict(list)

    async def rotate(socket, contenders):
        roots = {each: team.say("A thread", channel=each.room) for each in contenders}
        rigs = {}
        async with AsyncExitStack() as stack:
            server = stack.enter_context(closing(connection_to(team.model)))
            for each in field.among(*VENDORS):
                rigs[each] = await stack.enter_async_context(bare_program(team, each.name))
                await stack.enter_async_context(rigs[each].running())
            for _ in range(WARM_UP + rounds):
                for each, root in roots.items():
                    through[each.name].append(
                        await trio.to_thread.run_sync(each.turn, socket, root)
                    )
                    if each in rigs:
                        bare[each.name].append(await bare_turn(rigs[each], each.room, TEXT))
                        await trio.sleep(PAUSE)
                    elif each.name == "local":
                        bare[each.name].append(bare_request(team.model, server))
                        await trio.sleep(PAUSE)

    with field.echo() as echo, field.listening() as socket:
        trio.run(rotate, socket, [echo, *field.among(*CONTENDERS)])
    for taken in (*through.values(), *bare.values()):
        del taken[:WARM_UP]

    middle, tail, gaps = {}, {}, []
    for name, taken in through.items():
        middle[name], tail[name] = statistics.median(taken), p99(taken)
        if name in SEATS:
            program, alone = bare[name], f"  {name} alone"
            floor = [e + p for e, p in zip(through["echo"], program, strict=True)]
            middle[alone], tail[alone] = statistics.median(program), p99(program)
            gaps.append(gap := f"  {name} over its floor")
            middle[gap] = statistics.median(t - f for t, f in zip(taken, floor, strict=True))
            tail[gap] = p99(taken) - p99(floor)
    table.row("Warm turn, median, ms", middle, WARM_MS | dict.fromkeys(gaps, ALLOWED_MS))
    table.row(f"Warm turn, p99 of {rounds}, ms", tail, dict.fromkeys(gaps, OVER_FLOOR_P99_MS))


def in_rotation(field, measure, rounds):
    """Each contender's median, once it has had a turn in its room."""
    samples = defaultdict(list)
    with field.echo() as echo, field.listening() as socket:
        contenders = [echo, *field.among("hermes", "local", "claude")]
        for each in contenders:
            each.turn(socket)
        for _ in range(rounds):
            for each in contenders:
                samples[each.name].append(measure(each, socket))
    return medians(samples)


def thread(field, table, rounds=15):
    figures = in_rotation(field, lambda each, socket: each.turn(socket), rounds)
    table.row("Mention in a new thread, ms", figures, THREAD_MS)


def mentions_in_a_second(contender, socket):
    tags = [new_tag() for _ in range(MENTIONS)]
    awaited = {f"answer to {tag}" for tag in tags}

    def mention(number):
        time.sleep(max(0, began + number / MENTIONS - time.perf_counter()))
        contender.team.ask(contender.mention, channel=contender.room, tag=tags[number])

    with ThreadPoolExecutor(MENTIONS) as people:
        began = time.perf_counter()
        posted = people.map(mention, range(MENTIONS))
        while awaited:
            awaited.discard(socket.expect("posted", timeout=60)["post"]["message"])
        took = since(began)
        list(posted)
    pause(socket, 0.5)
    return took


def burst(field, table, rounds=2):
    figures = in_rotation(field, mentions_in_a_second, rounds)
    table.row(f"{MENTIONS} mentions in 1 s, to the last reply, ms", figures, BURST_MS, digits=0)


async def first_turn_alone(team, vendor):
    async with bare_program(team, vendor) as rig:
        return await start_and_turn(rig)


def start(field, table, rounds=2):
    """A daemon is launched, and asked in a new room as soon as it says that it is connected."""
    first, launch = defaultdict(list), defaultdict(list)
    for _ in range(rounds):
        for each in field.among(*CONTENDERS):
            each.change_room()
            each.daemon.stop()
            with field.listening() as socket:
                began = time.perf_counter()
                each.daemon.up()
                took = round_trip(field.team, socket, each.room, each.mention)
                launch[each.name].append(since(began))
                first[each.name].append(took)
                pause(socket, 0.5)
            if each.name in VENDORS:
                alone = trio.run(first_turn_alone, field.team, each.name)
                first[f"  {each.name} alone"].append(alone)
                first[f"  {each.name} over its program"].append(took - alone)
    gaps = {f"  {vendor} over its program": OVER_PROGRAM_MS for vendor in VENDORS}
    table.row("First turn after start, ms", medians(first), FIRST_MS | gaps, digits=0)
    table.row("Launch to first answer, ms", medians(launch), LAUNCH_MS, digits=0)
