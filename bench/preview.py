"""From an operator's word to a preview that listens, and what passing through Helix adds."""

import http.client
import os
import shutil
import socket
import statistics
import subprocess
import time

from bench.stage import leave_the_network, show, stage
from tests.support import previews, projects
from tests.support.crew import Crew, open_project, store_of
from tests.support.helix import eventually

REQUESTS = 500


def start(team, order):
    began = time.perf_counter()
    link = team.helix.call("preview.start", order=order.number)["link"]
    eventually(lambda: team.helix.call("preview.list")[0]["state"] == "running")
    return link, time.perf_counter() - began


def median_ms(port, headers):
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
    for _ in range(REQUESTS):
        began = time.perf_counter()
        connection.request("GET", "/", headers=headers)
        assert connection.getresponse().read() == b"<h1>The till</h1>"
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def directly():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    script = previews.SERVER.replace('"1000"', '"0"') + "server.on('listening', console.log);"
    env = {"PATH": os.environ["PATH"], "PORT": str(port)}
    with subprocess.Popen(["node", "-e", script], env=env, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            return median_ms(port, {})
        finally:
            server.kill()


def measure(team):
    Crew(team)
    team.name_operators("alice")
    show("", "first", "second")
    for name, files in {"node": projects.NODE, "python": projects.PYTHON}.items():
        open_project(team, name, files)
        order, times = previews.ready_order(team, name), []
        shutil.rmtree(store_of(team, name).with_name("installs"), ignore_errors=True)
        for _ in range(2):
            times.append(start(team, order)[1])
            team.helix.call("preview.stop", order=order.number)
        show(name, *(f"{seconds:.2f} s" for seconds in times))

    open_project(team, "till", previews.app())
    link, _ = start(team, order := previews.ready_order(team, "till"))
    with previews.Browser(link) as browser:
        browser.log_in(team, order)
        cookie = f"helix-preview={browser.cookies['helix-preview']}"
        through = median_ms(
            browser.base_url.port, {"Host": browser.headers["Host"], "Cookie": cookie}
        )
    show("", "directly", "through Helix")
    show("a request", f"{directly():.2f} ms", f"{through:.2f} ms")


if __name__ == "__main__":
    leave_the_network()
    with stage(seats={"ada": {"account": "local", "tools": "auto"}}) as team:
        measure(team)
