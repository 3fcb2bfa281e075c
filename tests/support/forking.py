"""Runs Helix in a fork of a process that has its imports, which would take half the suite's time.

It is a process of its own all the same, with its own environment, signals and exit status.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["helix_actors.cli.commands", "helix_actors.daemon", __name__])


def _become(module, args, env, cwd, out, err):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    time.tzset()
    for number, path in ((1, out), (2, err)):
        with Path(path).open("ab") as file:
            os.dup2(file.fileno(), number)
    sys.stdin = sys.__stdin__ = Path(os.devnull).open()  # noqa: SIM115
    sys.argv = [module, *args]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


class Fork:
    """`python -m`, with as much of `Popen` as the tests use."""

    def __init__(self, module, args, env, cwd, out, err):
        self._process = _context.Process(target=_become, args=(module, args, env, cwd, out, err))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("helix", timeout)
        return self.poll()

    def send_signal(self, number):
        with suppress(ProcessLookupError):
            if self.poll() is None:
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run(module, args, env, timeout):
    """As `subprocess.run`, with its output captured as text."""
    with tempfile.TemporaryDirectory() as directory:
        files = Path(directory, "out"), Path(directory, "err")
        fork = Fork(module, args, env, Path.cwd(), *files)
        try:
            status = fork.wait(timeout)
        finally:
            fork.kill()
        return subprocess.CompletedProcess(args, status, *(file.read_text() for file in files))
