"""The rows that are a daemon's own memory and idle time. Its child processes are not counted."""

import ctypes
import re
import sys
import time
from contextlib import contextmanager

import httpx2
import psutil

from bench.peers.field import CONTENDERS, SEATS, pause
from protocols.vendors import VENDORS
from tests.support import builtin, council, crew, mcp_server

WITH_SDK = "helix, with an MCP server"
MEMORY_MIB = {"helix": 100, WITH_SDK: 100}
IDLE_PERCENT = {"helix": 0.07}
SETTLING_SECONDS, IDLE_SECONDS = 3, 30
"""A whole number of each of Helix's periodic checks falls in 30 s."""


def daemons(field):
    found = {each.name: each.daemon for each in field.among("hermes")}
    return found | ({"helix": field.helix} if field.among(*SEATS) else {})


def pss(*processes):
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def cpu_seconds(pid):
    """To the nanosecond, and with the threads that have ended, which /proc's schedstat lacks."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise ProcessLookupError(pid)
    return time.clock_gettime(clock.value)


@contextmanager
def all_features(team, seats):
    """A council has sat, a work order has run in a workspace, and the page is open."""
    team.name_operators(team.alice.name)
    council.seat_council(team)
    room = team.room(*seats)
    assert council.ended(team, council.convene(team, *seats, channel=room))["phase"] == "agreed"
    crew.Crew(team)
    crew.open_project(team, "shop", room=room)
    order = crew.at_rest(team, crew.start(team, "shop", "write a.txt"))
    assert order["state"] == "ready", order
    with httpx2.Client(base_url=team.helix.url, trust_env=False) as browser:
        page = browser.get("/").raise_for_status().text
        for asset in re.findall(r'"([^"]+\.(?:js|css))"', page):
            browser.get(asset).raise_for_status()
    with builtin.Site(team.helix) as site, site.admin.events():
        site.admin.api("GET", "/tree")
        yield room


def use_mcp_server(team, room, seat):
    """Only this loads the MCP SDK."""
    server = {"command": sys.executable, "args": [mcp_server.__file__, "notes"]}
    team.configure(mcp_servers={"notes": server})
    team.helix.call("workspace.set", name="shop", mcp_servers=["notes"])
    team.answer(question := team.ask(f"@{seat}", channel=room))
    assert any("notes" in tool for tool in team.requests(question)[-1].tools)


def memory(field, table):
    with field.listening() as socket:
        for each in field.among(*CONTENDERS):
            each.turn(socket)
    helix = field.team.helix
    with all_features(field.team, field.crew) as room:
        figures = {
            name: pss(psutil.Process(daemon.process.pid)) for name, daemon in daemons(field).items()
        }
        postgres = psutil.Process(helix.tree()["database/postgres"]["details"]["pid"])
        figures["  PostgreSQL beside it"] = pss(postgres, *postgres.children(recursive=True))
        use_mcp_server(field.team, room, field.crew[0])
        figures[WITH_SDK] = pss(psutil.Process(helix.process.pid))
    table.row("The daemon's own memory, PSS, MiB", figures, MEMORY_MIB)


def idle_after_turns(field, contenders):
    with field.listening() as socket:
        for each in contenders:
            each.turn(socket)
        pause(socket, SETTLING_SECONDS)
    pids = {name: daemon.process.pid for name, daemon in daemons(field).items()}
    before = {name: cpu_seconds(pid) for name, pid in pids.items()}
    time.sleep(IDLE_SECONDS)
    return {n: (cpu_seconds(pid) - before[n]) / IDLE_SECONDS * 100 for n, pid in pids.items()}


def idle(field, table):
    field.helix.stop()  # to close the terminals
    field.helix.up()
    figures = idle_after_turns(field, field.among("hermes", "local"))
    table.row("Idle CPU, % of one core", figures, IDLE_PERCENT, digits=3)
    if vendors := field.among(*VENDORS):
        title = f"Idle CPU, open: {', '.join(each.name for each in vendors)}"
        table.row(title, idle_after_turns(field, vendors), IDLE_PERCENT, digits=3)
