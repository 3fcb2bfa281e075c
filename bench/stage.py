"""What every benchmark runs on: a chat server in its own process, and no network."""

import gc
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path

from tests.support.mattermost import Site
from tests.support.mattermost.fixtures import real_server
from tests.support.offline import can_go_offline, go_offline, is_offline
from tests.support.talk import open_team


@contextmanager
def helper_process(module, *args):
    """Yield the first line that the process prints, once it is ready."""
    argv = [sys.executable, "-m", module, *args]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.terminate()


def leave_the_network():
    if not real_server():
        go_offline()
    elif not is_offline() and can_go_offline():
        sys.exit("run this, and the server, in a network namespace with only loopback")


@contextmanager
def stage(site=None, seats=None):
    with ExitStack() as stack:
        if not (server := site or real_server()):
            started = json.loads(stack.enter_context(helper_process("tests.support.mattermost")))
            server = started["url"], started["admin_token"]
        site = site or stack.enter_context(Site(*server))
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(redirect_stdout(StringIO()))  # the daemon's log
        team = stack.enter_context(open_team(directory, seats, site=site, up=False))
        team.helix.up(module="helix_actors")
        gc.freeze()  # the scripted model runs here, and a collection would count against Helix
        yield team


def round_trip(team, socket, channel, text, root=None):
    """Milliseconds from a person's POST until the answer is on their socket."""
    began = time.perf_counter()
    tag = team.ask(text, channel=channel, root=root)["tag"]
    socket.expect("posted", timeout=60, message=f"answer to {tag}")
    took = (time.perf_counter() - began) * 1000
    del team.model.requests[:-1]  # each holds a whole conversation
    return took


def show(*cells, width=16):
    line = f"{cells[0]:<{width}}" + "".join(f"{cell:>14}" for cell in cells[1:])
    print(line, file=sys.__stdout__, flush=True)
