"""A process on a terminal, with a shell in a program's place."""

import os

import psutil

from helix_actors.terminal.jail import Command
from helix_actors.terminal.process import open_process


def shell(script, directory):
    return open_process(None, Command(["/bin/sh", "-c", script], {"PATH": os.defpath}, directory))


async def test_it_controls_a_terminal_of_the_screens_size_and_inherits_nothing(tmp_path):
    script = "echo $$; pwd; stty size </dev/tty; ls -m /proc/self/fd; exit 3"
    async with shell(script, tmp_path) as process:
        output = b""
        while more := await process.read():
            output += more
        expected = [str(await process.pid()), str(tmp_path), "40 120", "0, 1, 2, 3"]
        assert (output.decode().splitlines(), await process.wait()) == (expected, 3)


async def test_it_is_reaped_however_soon_it_is_closed(tmp_path):
    files = psutil.Process().num_fds()
    for _ in range(20):
        async with shell("exec sleep 600", tmp_path) as process:
            pid = await process.pid()
        assert not psutil.pid_exists(pid)
    assert psutil.Process().num_fds() <= files
