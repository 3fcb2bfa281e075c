"""A Helix home with a real daemon process, as an operator would run it."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import asyncpg
import psutil
import tomlkit

from helix_actors.control import client
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.store import embedded
from tests.support import forking
from tests.support.programs import INSTALLED, MADE_UP_KEY

VENDORS = ("claude", "codex", "gemini")
PAIRINGS = [*((provider, "mattermost") for provider in (*VENDORS, "local")), ("local", "built-in")]
NEEDED = ("node", "bwrap")
PROJECT = Path(__file__).parents[2]


def eventually(probe, seconds=60, what=None):
    """The probe's first true result."""
    began = time.monotonic()
    while not (result := probe()):
        if (waited := time.monotonic() - began) > seconds:
            raise AssertionError(f"not within {seconds} s: {what() if what else probe}")
        time.sleep(min(0.02 + waited / 10, 0.1))  # each probe takes the cores from what it awaits
    return result


def directory_of(program):
    return str(Path(shutil.which(program)).parent)


def walk(node, path=""):
    yield path, node
    for child in node["children"]:
        yield from walk(child, f"{path}/{child['name']}".lstrip("/"))


class Helix:
    forks = False
    """Set for the suite. Benchmarks and chaos runs start every process afresh."""

    def __init__(self, directory, site, model, seats=None, **tables):
        """`seats` gives each seat's settings. Each provider has an account of its own name.

        With no `site`, it is the built-in chat.
        """
        self.directory, self.site, self.model = directory, site, model
        self.home = Home(directory / "home", directory / "home")
        self.home.state.mkdir(parents=True, exist_ok=True)
        self.log_file = directory / "daemon.log"
        self.process = None
        self.env = {
            "HELIX_HOME": str(self.home.state),
            "HOME": str(directory),
            "PATH": ":".join([f"{directory}/bin", *map(directory_of, NEEDED), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
        }
        self.config = {
            **({"mattermost": {"url": site.url}} if site else {}),
            "http": {"port": 0},
            "web": {"port": 0},
            "accounts": {},
            "seats": seats or {vendor: {"account": vendor} for vendor in VENDORS},
            **tables,
        }
        for vendor in (*VENDORS, "local"):
            self.add_account(vendor, vendor, MADE_UP_KEY)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            self.kill()
        print(self.log[-20_000:])  # pytest shows it on a failure

    def add_account(self, name, vendor, key):
        self.config["accounts"][name] = {
            "provider": vendor,
            **({"command": str(INSTALLED / vendor)} if vendor in VENDORS else {}),
            "base_url": self.model.base_url(vendor),
        }
        if key:
            self.config["accounts"][name]["api_key_file"] = f"{name}.key"
            (self.home.state / f"{name}.key").write_text(key + "\n")
        self.save()

    def save(self):
        self.home.config_file.write_text(tomlkit.dumps(self.config))

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def argv(self, *args):
        return [sys.executable, "-m", "helix_actors", *map(str, args)]

    def run(self, *args):
        if self.forks and "PYTHONPATH" not in self.env:
            return forking.run("helix_actors", list(map(str, args)), self.env, timeout=100)
        return subprocess.run(
            self.argv(*args),
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=100,
        )

    def cli(self, *args):
        done = self.run(*args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in args else done.stdout

    def refusal(self, *args):
        """The one line with which the command fails."""
        done = self.run(*args)
        assert done.returncode == 1, done
        (line,) = done.stderr.splitlines()
        return line

    def call(self, action, **arguments):
        return client.call(self.home, action, **arguments)

    def init_args(self, channel):
        token = self.directory / "admin.token"
        token.write_text(self.site.admin_token + "\n")
        place = "--team", self.site.team.name, "--channel", channel.name
        return "init", *place, "--admin-token-file", token

    def init(self, channel):
        return self.cli(*self.init_args(channel))

    def launch(self, module="tests.support.faulty", **env):
        if (
            self.forks and module != "helix_actors"
        ):  # which is asked for to have it just as it ships
            logs = self.log_file, self.log_file
            self.process = forking.Fork(module, ["up"], self.env | env, PROJECT, *logs)
            return
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", module, "up"],
                env=self.env | env,
                cwd=PROJECT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def up(self, **options):
        self.launch(**options)
        now = self.until(
            lambda now: all(s["connected"] and s["account"] for s in now["seats"].values())
        )
        self.url = now["web"]["url"]

    def until(self, condition, seconds=60):
        """Wait for a status that meets the condition."""

        def probe():
            assert self.process.poll() is None, self.log
            try:
                now = self.call("status")
            except HelixError:
                return None
            return now if condition(now) else None

        return eventually(probe, seconds, lambda: self.log)

    def quiet(self):
        """Wait until nothing is queued or unsent."""
        self.until(
            lambda now: (
                now["chat"]["unsent"] == 0
                and not any(seat["mailbox"] for seat in now["seats"].values())
            )
        )

    def settled(self):
        """Likewise, and until every post that was sent has come back and been captured."""
        self.quiet()
        missing = """select chat_id from outbox where key not like '%:progress-%'
                     and key not like '%:council-status:%'
                     except select chat_id from posts"""
        eventually(lambda: not self.sql(missing))

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log

    def kill(self):
        """kill -9, and wait until all that the daemon started has ended by itself."""
        family = self.descendants()
        self.process.kill()
        self.process.wait()
        eventually(lambda: not living(family), what=lambda: living(family))

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def running(self, program):
        found = []
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                found += [process] * (process.name() == program)
        return found

    def tree(self):
        return dict(walk(self.call("tree")))

    def conversation(self, seat, channel):
        """The path of the seat's open conversation in a channel."""
        return eventually(
            lambda: next(
                (
                    path
                    for path, node in self.tree().items()
                    if path.startswith(f"seats/{seat}/")
                    and node["details"].get("room") == channel.name
                    and any(child["details"].get("pid") for child in node["children"])
                ),
                None,
            )
        )

    def program_pid(self, seat, channel):
        """The vendor's program itself, inside its jail."""
        jail = self.tree()[f"{self.conversation(seat, channel)}/pty"]["details"]["pid"]
        inside = psutil.Process(jail).children(recursive=True)
        return next(process.pid for process in inside if process.name() != "bwrap")

    def crash(self, path):
        self.call("test.crash", path=path)

    def kill_postgres(self):
        os.kill(self.tree()["database/postgres"]["details"]["pid"], signal.SIGKILL)

    def trace(self, post):
        def probe():
            try:
                return self.call("trace", post=post["id"])
            except HelixError:
                return None

        return eventually(probe, what=lambda: f"{post['message']!r} was not captured")

    def sql(self, query, *args, directory=None):
        async def fetch(url):
            db = await asyncpg.connect(url, server_settings={"search_path": "helix"})
            try:
                return [tuple(row) for row in await db.fetch(query, *args)]
            finally:
                await db.close()

        with embedded.address_of(directory or self.home.postgres) as address:
            return asyncio.run(fetch(address.url))

    def dump(self):
        with embedded.address_of(self.home.postgres) as address:
            argv = [embedded._programs(18) / "pg_dump", address.url]
            return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def living(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(alive, processes))
