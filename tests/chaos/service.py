"""Keeps the daemon running as systemd would, and notices what it leaves in the process table."""

import ctypes
import os
import time
from contextlib import suppress

import psutil

from helix_actors.errors import HelixError
from tests.support.helix import living

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 15
_LOOK_EVERY = 0.5


class Service:
    """Whatever loses its parent becomes this process's child, so no orphan can go unseen."""

    def __init__(self, helix, env):
        if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
            raise OSError("this process cannot adopt orphans")
        self.helix, self._env = helix, env
        self.orphans, self.exits = [], []
        self._strays, self._looked_at = {}, 0

    def start(self):
        self.helix.launch(**self._env)

    def kill(self):
        self.helix.process.kill()
        self.helix.process.wait()

    def tend(self):
        if (status := self.helix.process.poll()) is not None:
            self.exits.append(status)
            self.start()
        if time.monotonic() > self._looked_at + _LOOK_EVERY:
            self._look()

    def tree(self):
        """The running actors, or none while the daemon does not answer."""
        with suppress(HelixError):
            return {p: node for p, node in self.helix.tree().items() if node["state"] == "running"}
        return {}

    def is_quiet(self):
        with suppress(HelixError):
            now = self.helix.call("status")
            busy = now["chat"]["unsent"] or any(seat["mailbox"] for seat in now["seats"].values())
            return now["healthy"] and not busy
        return False

    def find_leaks(self):
        """At rest, each of the daemon's children is some actor's."""
        deadline = time.monotonic() + GRACE_SECONDS
        while True:
            children = psutil.Process(self.helix.process.pid).children()
            owned = {node["details"].get("pid") for node in self.tree().values()}
            leaks = [child for child in living(children) if child.pid not in owned]
            if not leaks or time.monotonic() > deadline:
                break
            time.sleep(0.1)
        for leak in leaks:
            self._condemn(leak, time.time())

    def close(self):
        if self.helix.process:
            self.kill()
        while self._look():
            time.sleep(0.05)

    def _look(self):
        self._looked_at = time.monotonic()
        daemon = self.helix.process and self.helix.process.pid
        adopted = [child for child in psutil.Process().children() if child.pid != daemon]
        self._strays = {child: self._strays.get(child, time.time()) for child in adopted}
        for stray, since in self._strays.items():
            if not os.waitpid(stray.pid, os.WNOHANG)[0] and time.time() > since + GRACE_SECONDS:
                self._condemn(stray, since)
        return adopted

    def _condemn(self, process, since):
        with suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            self.orphans.append((f"{process.pid}: {command[:80]} … {command[-160:]}", since))
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
