"""The daemon's side of systemd's protocols, with the test in systemd's place."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from helix_actors import systemd
from helix_actors.home import short_path
from tests.support.helix import PROJECT, eventually
from tests.support.model.script import Hold, Say
from tests.support.programs import MADE_UP_KEY
from tests.support.talk import open_team

UNITS = PROJECT / "deploy" / "systemd"

# As systemd does it: the listener becomes descriptor 3 of the process that LISTEN_PID names.
ACTIVATE = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0 </dev/null'

# A daemon whose loop goes on, but whose tree stops answering at SIGUSR1.
WEDGEABLE = """
import signal, trio
from helix_actors.cli import main
from supervisors import Ref

def wedge(*_):
    Ref.snapshot = lambda _: trio.sleep_forever()

signal.signal(signal.SIGUSR1, wedge)
main()
"""


class Manager:
    def __init__(self, team, notices, listener):
        self.team, self.helix = team, team.helix
        self._notices, self._listener = notices, listener

    def start(self, *argv, **env):
        helix = self.helix
        env = helix.env | {"NOTIFY_SOCKET": "@" + self._notices.getsockname()[1:].decode()} | env
        with helix.log_file.open("w") as log:
            helix.process = subprocess.Popen(
                ["sh", "-c", ACTIVATE, "sh", *(argv or helix.argv("up"))],
                env=env,
                cwd=PROJECT,
                stdin=self._listener,
                stdout=log,
                stderr=log,
            )

    def hear(self, seconds=60):
        self._notices.settimeout(seconds)
        with suppress(TimeoutError):
            return dict(line.split("=") for line in self._notices.recv(4096).decode().split("\n"))
        return None


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    seats = {"ada": {"account": "claude"}}
    with open_team(tmp_path_factory.mktemp("systemd"), seats, up=False) as team:
        yield team


@pytest.fixture
def manager(team):
    helix = team.helix
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices,
        socket.socket(socket.AF_UNIX) as listener,
        short_path(helix.home.state) as directory,
        helix,
    ):
        notices.bind("")  # the kernel picks an abstract name
        helix.home.control_socket.unlink(missing_ok=True)
        listener.bind(str(directory / helix.home.control_socket.name))
        listener.listen()
        yield Manager(team, notices, listener)


def test_a_service_from_activation_to_drain(manager, tmp_path):
    team, helix = manager.team, manager.helix
    (tmp_path / "claude.key").write_text(key := MADE_UP_KEY + "-from-systemd")
    passed = helix.home.control_socket.stat().st_ino
    with subprocess.Popen(helix.argv("tree"), env=helix.env, stdout=subprocess.DEVNULL) as early:
        manager.start(CREDENTIALS_DIRECTORY=str(tmp_path), JOURNAL_STREAM="1:1")
    assert early.returncode == 0
    assert manager.hear() == {"READY": "1"}
    assert helix.call("turn.list") == []
    assert "<6>daemon.ready root: seats: ada" in helix.log.splitlines()

    hold = Hold(Say("in time"))
    question = team.ask("@ada", hold)
    assert hold.reached.wait(60)
    assert team.requests(question)[0].key == key
    listener = Path(f"/proc/{helix.process.pid}/fd/3").readlink()
    for process in helix.descendants():
        with suppress(OSError):  # it has ended meanwhile
            assert listener not in map(Path.readlink, Path(f"/proc/{process.pid}/fd").iterdir())

    helix.process.terminate()
    assert manager.hear() == {"STOPPING": "1"}
    hold.released.set()
    assert helix.process.wait(60) == 0
    assert [post["message"] for post in team.responses(question)] == ["in time"]
    assert helix.home.control_socket.stat().st_ino == passed


def test_a_wrong_file_is_reported_and_the_service_stays_ready(manager):
    helix = manager.helix
    manager.start(JOURNAL_STREAM="1:1")
    assert manager.hear() == {"READY": "1"}
    helix.home.config_file.write_text("[seets]")
    try:
        assert "did you mean `seats`" in helix.refusal("reload")
        before = time.monotonic_ns() // 1000
        helix.process.send_signal(signal.SIGHUP)
        reloading = manager.hear()
        assert reloading["RELOADING"] == "1"
        assert before <= int(reloading["MONOTONIC_USEC"]) <= time.monotonic_ns() // 1000
        assert manager.hear() == {"READY": "1"}
        assert "\n<3>daemon.not_reloaded" in helix.log
    finally:
        helix.save()


def test_the_watchdog_is_fed_only_while_the_tree_answers(manager):
    manager.start(sys.executable, "-c", WEDGEABLE, "up", WATCHDOG_USEC="150000")
    assert manager.hear() == {"READY": "1"}
    assert [manager.hear() for _ in range(3)] == [{"WATCHDOG": "1"}] * 3
    manager.helix.process.send_signal(signal.SIGUSR1)
    eventually(lambda: manager.hear(0.5) is None, 10)
    assert manager.helix.call("turn.list") == []


def test_a_manager_may_listen_at_a_path_or_be_gone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    systemd.notify("READY=1")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        notices.bind("notify")
        systemd.notify("STOPPING=1")
        assert notices.recv(100) == b"STOPPING=1"


def test_what_was_meant_for_another_process_is_ignored(monkeypatch):
    for name in ("LISTEN_PID", "WATCHDOG_PID"):
        monkeypatch.setenv(name, str(os.getppid()))
    monkeypatch.setenv("LISTEN_FDS", "1")
    monkeypatch.setenv("WATCHDOG_USEC", "1000000")
    assert systemd.passed_socket() is None
    assert systemd.watchdog_seconds() is None


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(tmp_path):
    units = [tmp_path / "helix.service", tmp_path / "helix.socket"]
    for unit in units:
        text = (UNITS / unit.name).read_text().replace("#Load", "Load")
        unit.write_text(text.replace("/opt/helix/bin/helix", sys.executable))
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "helix.s" not in done.stderr  # an unknown setting is only a warning
