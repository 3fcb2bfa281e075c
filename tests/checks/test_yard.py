"""Yards and their cache, in real bubblewrap."""

import os
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
import pytest
import trio
from attrs import evolve

from helix_actors import processes
from helix_actors.errors import HelixError
from helix_actors.terminal.jail import Jail
from helix_actors.work import analyzer, yard
from protocols.work.reports import Stack
from tests.support.helix import eventually
from tests.support.projects import NODE, PYTHON

PLAIN = {"a.txt": "one\n"}
LOCKED = {
    ".helix.toml": 'install = "ls -A > ~/saw; cp deps.lock dep"\nlocks = ["deps.lock"]\n',
    "deps.lock": "first",
    **PLAIN,
}
ASK = """import time, urllib.request
while True:
    try:
        print(urllib.request.urlopen("http://127.0.0.1:3000").read().decode())
        break
    except OSError:
        time.sleep(0.02)
"""


def sleepers(mark):
    return [
        each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or ())
    ]


@pytest.fixture
def mark():
    """A time to sleep for that no other process has."""
    return f"600.{uuid.uuid4().int % 10**9}"


@pytest.mark.parametrize("files", [PYTHON, NODE], ids=["python", "node"])
@pytest.mark.sweep(2)
def test_a_project_is_installed_once_and_its_app_serves(project, files):
    shop = project({**files, "ask.py": ASK})
    line = f"export PORT=3000; {shop.errand(analyzer.analyze).run} >log 2>&1 & python3 ask.py"
    assert shop.sh(line) == ("installed", "Total: $3")
    shop.change({"till.py": "total = len\n", "till.js": "exports.total = (all) => all.length;\n"})
    assert shop.sh(line) == ("reused", "Total: $2")
    assert not list(shop.directory.glob("yards/*"))


def test_a_command_sees_no_secret_home_or_network(project, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "canary")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:canary@127.0.0.1:9")
    shop, other = project(PLAIN), project(PLAIN, "other")
    assert "canary" not in shop.sh("env; cat /proc/*/environ")[1]
    places = shop.site.home.state, shop.store.path, other.directory, shop.source
    assert shop.sh("; ".join(f"test -e '{path}' && echo seen" for path in places))[1] == ""
    with socket.create_server(("127.0.0.1", 0)) as server:
        line = f'python3 -c "import socket; socket.create_connection({server.getsockname()})"'
        assert "ConnectionRefusedError" in shop.sh(line)[1]


def test_an_install_has_the_network_and_registries_but_no_login(project, monkeypatch, tmp_path):
    (tmp_path / ".cargo").mkdir()
    for name, text in {
        ".npmrc": "@shop:registry=http://canary@127.0.0.1:1/\n//127.0.0.1:1/:_authToken=canary\n",
        "pip.conf": "[global]\nindex-url = http://me:canary@127.0.0.1:2/simple?key=canary\n",
        ".cargo/config.toml": '[registries.own]\nindex = "http://127.0.0.1:3/"\ntoken = "canary"\n',
    }.items():
        (tmp_path / name).write_text(text)
    for name in "PIP_INDEX_URL", "NPM_CONFIG_USERCONFIG", "CARGO_HOME":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("NPM_TOKEN", "canary")
    monkeypatch.setenv("https_proxy", "me:a@canary@127.0.0.1:4")
    with socket.create_server(("127.0.0.1", 0)) as server:
        files = {
            ".helix.toml": 'install = "python3 get.py; (env; cat ~/.npmrc ~/.cargo/*) > saw"',
            "get.py": f"from socket import *; create_connection({server.getsockname()}).send(b'!')",
        }
        _, saw = project(files).sh("cat saw")
        server.settimeout(30)
        with server.accept()[0] as connection:
            assert connection.recv(2) == b"!"
    assert "canary" not in saw
    assert all(f"127.0.0.1:{port}" in saw for port in (1, 2, 3, 4))


def test_install_scripts_run_only_once_the_network_is_gone(project):
    script = "readlink /proc/self/ns/net >> /yard/files/ran"
    dependency = f'{{"name": "money", "version": "1.0.0", "scripts": {{"install": "{script}"}}}}'
    shop = project({**NODE, "vendor/money/package.json": dependency})
    (network,) = shop.sh("cat ran")[1].split()
    assert network.startswith("net:")
    assert network != str(Path("/proc/self/ns/net").readlink())


def test_no_commit_changes_what_another_is_given(project):
    shop = project(LOCKED)
    assert shop.sh("cat ~/saw; echo spoiled | tee dep > ~/saw") == ("installed", "deps.lock")
    shop.change({"a.txt": "two"})
    assert shop.sh("cat ~/saw dep a.txt") == ("reused", "deps.lock\nfirsttwo")
    shop.change({"deps.lock": "second"})
    assert shop.sh("cat dep") == ("installed", "second")
    shop.change({".helix.toml": 'install = "cp a.txt dep"'})
    assert shop.sh("cat dep") == ("installed", "two")
    shop.change({"a.txt": "three"})
    assert shop.sh("cat dep") == ("installed", "three")
    assert project(LOCKED, "other").sh("true")[0] == "installed"


def test_a_committed_link_leads_nowhere_outside(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").touch()
    shop = project(LOCKED)
    (shop.source / "dep").symlink_to(outside / "kept")
    (shop.source / "folder").symlink_to(outside)
    shop.change({})
    assert shop.sh("cat dep; mkdir -p shut/in; chmod 0 shut/in shut .")[1] == "first"
    assert (outside / "kept").read_text() == ""
    assert not list(shop.directory.glob("yards/*"))


def test_installs_at_once_install_once(project):
    shop, results = project(LOCKED), []

    async def one():
        results.append(await shop.install_and_run("cat dep"))

    async def three():
        async with trio.open_nursery() as nursery:
            for _ in range(3):
                nursery.start_soon(one)

    trio.run(three)
    assert sorted(results) == [("installed", "first"), *[("reused", "first")] * 2]


def test_an_install_is_kept_for_seven_days(project):
    shop = project(LOCKED)
    shop.sh("true")
    (stamp,) = shop.directory.glob("installs/*/*/whole")
    os.utime(stamp, (then := time.time() - 6.9 * 86400, then))
    assert shop.sh("true")[0] == "reused"
    os.utime(stamp, (then := time.time() - 7.1 * 86400, then))
    project(PLAIN, "other").sh("true")
    assert not stamp.parent.exists()
    assert shop.sh("true")[0] == "installed"


def test_a_failed_install_says_why_and_is_not_kept(project):
    shop = project({".helix.toml": 'install = "echo no such package; exit 3"'})
    with pytest.raises(HelixError, match="failed with status 3: no such package"):
        shop.sh("true")
    assert not list(shop.directory.glob("installs/*/*"))


def test_a_command_ends_at_a_limit_and_leaves_no_process(project, mark):
    shop = project(PLAIN)

    async def run():
        async with shop.open() as opened:
            left = await opened.run(f"setsid sleep {mark} & echo out; echo err >&2; exit 4", 60)
            assert (left.status, left.output) == (4, "out\nerr")
            slow = await opened.run(f"setsid sleep {mark} & sleep {mark}", 0.2)
            assert (slow.status, slow.problem) == (None, "did not finish in 0.2 seconds")
            loud = await opened.run("yes", 60)
            assert (loud.problem, loud.output[:2]) == ("printed more than 64 MiB", "y\n")
            assert len(loud.output) <= 16 * 1024

    trio.run(run)
    assert not sleepers(mark)


@pytest.mark.parametrize("doing", ["install", "run", "command"])
def test_a_cancel_leaves_nothing(project, mark, doing):
    shop, line = project(PLAIN), f"setsid sleep {mark} & wait"

    async def work():
        async with shop.open() as opened:
            if doing == "command":
                command = opened.command("setsid sleep $TIME & wait", {"TIME": mark})
                async with processes.reaped(processes.start(command.argv, command.env)):
                    await trio.sleep_forever()
            await (opened.run(line, 60) if doing == "run" else opened.install(Stack(install=line)))

    async def cancel():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(work)
            await trio.to_thread.run_sync(eventually, lambda: sleepers(mark))
            nursery.cancel_scope.cancel()

    trio.run(cancel)
    eventually(lambda: not sleepers(mark))
    assert not [*shop.directory.glob("yards/*"), *shop.directory.glob("installs/*/*")]


def test_after_a_kill_nothing_runs_and_nothing_half_done_is_used(project, mark):
    shop, line = project(PLAIN), f"touch half; setsid sleep {mark} & wait"
    script = f"""
import trio
from pathlib import Path
from helix_actors.home import Home
from helix_actors.terminal.jail import Jail
from helix_actors.work.yard import Site, Stack, Workspace, open_yard
async def main():
    home = Path({str(shop.site.home.state)!r})
    site = Site(Home(home, home), Jail.probe())
    async with open_yard(site, {shop.workspace!r}, {shop.tip!r}) as yard:
        await yard.install(Stack(install={line!r}))
trio.run(main)"""
    with subprocess.Popen([sys.executable, "-c", script]) as daemon:
        try:
            eventually(lambda: sleepers(mark))
            trio.run(yard.sweep, shop.site)
            (half,) = shop.directory.glob("installs/*/*/files/half")
            (left,) = shop.directory.glob("yards/*")
        finally:
            daemon.kill()
    eventually(lambda: not sleepers(mark))
    shop.sh("true")
    assert not half.exists()
    assert not left.exists()


def test_nothing_runs_unconfined(project):
    shop = project(PLAIN)
    shop.site = evolve(shop.site, jail=Jail(None, "bubblewrap is not installed"))
    with pytest.raises(HelixError, match="only when confined, but bubblewrap is not installed"):
        shop.sh("true")
