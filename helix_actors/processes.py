"""Waiting for a child process without a thread."""

import os

import trio


async def exit_status(pid: int) -> int:
    """The exit status, or minus the signal. The child is left unreaped, so its id stays its own."""
    with os.fdopen(os.pidfd_open(pid)) as handle:
        await trio.lowlevel.wait_readable(handle)
    ending = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # noqa: ASYNC222
    assert ending is not None
    return ending.si_status if ending.si_code == os.CLD_EXITED else -ending.si_status
