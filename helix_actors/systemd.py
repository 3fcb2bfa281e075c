"""What systemd and a service say to each other. Without systemd, none of it does anything."""

import os
import socket
import time
from contextlib import suppress

_FIRST_PASSED = 3


def is_service() -> bool:
    return "NOTIFY_SOCKET" in os.environ or "JOURNAL_STREAM" in os.environ


def notify(*states: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
        with socket.socket(socket.AF_UNIX, kind) as manager, suppress(OSError):
            abstract = "\0" + address[1:]
            manager.sendto("\n".join(states).encode(), abstract if address[0] == "@" else address)


def reloading() -> None:
    notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")


def watchdog_seconds() -> float | None:
    if os.environ.get("WATCHDOG_PID") not in (None, str(os.getpid())):
        return None
    return int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 or None


def passed_socket() -> socket.socket | None:
    if os.environ.get("LISTEN_PID") != str(os.getpid()):
        return None
    os.set_inheritable(_FIRST_PASSED, False)
    return socket.socket(fileno=_FIRST_PASSED)
