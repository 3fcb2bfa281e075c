"""Child processes that live and die with the daemon, waited for without a thread."""

import os
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

import trio

Process: TypeAlias = "subprocess.Popen[bytes]"

_LAST_WORDS_BYTES = 64 * 1024
STOP_SECONDS = 20


def start(
    argv: Sequence[Path | str],
    environment: Mapping[str, str],
    *,
    if_orphaned: signal.Signals = signal.SIGKILL,
    under: Sequence[str] = (),
    keeping: Sequence[int] = (),
    stdin: int = subprocess.DEVNULL,
    stdout: int | None = subprocess.DEVNULL,
) -> Process:
    """Start a child in a session of its own, where the terminal's Ctrl-C does not reach it.

    Call it from the main thread: the parent-death signal follows the thread, and others retire.
    """
    return subprocess.Popen(
        [*under, "setpriv", f"--pdeathsig={if_orphaned.name.removeprefix('SIG')}", *argv],
        env=environment,
        cwd="/",
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        pass_fds=keeping,
        start_new_session=True,
    )


@asynccontextmanager
async def reaped(process: Process, *asking: signal.Signals) -> AsyncIterator[Process]:
    """On the way out, send each signal until one ends the child. The last resort is SIGKILL."""
    with process:
        try:
            yield process
        finally:
            for how in (*asking, signal.SIGKILL):
                process.send_signal(how)
                with trio.move_on_after(STOP_SECONDS, shield=True):
                    if process.returncode is None:
                        await exit_status(process.pid)
                    break


async def follow(
    process: Process,
    ready_words: bytes | None = None,
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> tuple[int, bytes]:
    """The child's exit status and last words. It has started once its log says `ready_words`."""
    assert process.stderr
    recent = bytearray()

    async def read_log(descriptor: int, awaited: bytes | None) -> None:
        async with trio.lowlevel.FdStream(os.dup(descriptor)) as log:
            async for output in log:
                recent.extend(output)
                if awaited and awaited in recent:
                    awaited = None
                    recent.clear()
                    task_status.started()
                del recent[:-_LAST_WORDS_BYTES]

    async with trio.open_nursery() as nursery:
        nursery.start_soon(read_log, process.stderr.fileno(), ready_words)
        status = await exit_status(process.pid)
        nursery.cancel_scope.relative_deadline = 0.1  # for its last words
    return status, bytes(recent)


class Captured(NamedTuple):
    status: int
    output: bytes
    last_words: bytes


async def capture(
    argv: Sequence[Path | str], environment: Mapping[str, str], given: bytes, most: int
) -> Captured:
    """Run a child on the input `given`. It is ended once it has written more than `most` bytes."""
    with tempfile.TemporaryFile() as file:
        file.write(given)
        file.seek(0)
        child = start(argv, environment, stdin=file.fileno(), stdout=subprocess.PIPE)
    output = bytearray()

    async def read_output() -> None:
        assert child.stdout
        async with trio.lowlevel.FdStream(os.dup(child.stdout.fileno())) as stream:
            async for piece in stream:
                output.extend(piece)
                if len(output) > most:
                    os.killpg(child.pid, signal.SIGKILL)
                    break

    async with reaped(child), trio.open_nursery() as nursery:
        try:
            nursery.start_soon(read_output)
            status, last_words = await follow(child)
        finally:
            os.killpg(child.pid, signal.SIGKILL)  # its own children too
    return Captured(status, bytes(output), last_words)


async def exit_status(pid: int) -> int:
    """The exit status, or minus the signal. The child is left unreaped, so its id stays its own."""
    with os.fdopen(os.pidfd_open(pid)) as handle:
        await trio.lowlevel.wait_readable(handle)
    ending = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # noqa: ASYNC222
    assert ending is not None
    return ending.si_status if ending.si_code == os.CLD_EXITED else -ending.si_status
