"""A network namespace with only loopback, so that no vendor's program can call home."""

import ctypes
import fcntl
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
CAPABILITY_VERSION = 0x20080522


def is_offline():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def go_offline():
    """Move this process, which must have one thread, offline. Say whether the host allows it."""
    if is_offline():
        return True
    uid, gid = os.geteuid(), os.getegid()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)):
        return False
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as probe:
        fcntl.ioctl(probe, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    if uid:  # be the ordinary user that the processes started from here are
        ctypes.CDLL(None).capset(struct.pack("Ii", CAPABILITY_VERSION, 0), bytes(24))
    return True


def can_go_offline():
    trial = "from tests.support.offline import go_offline; raise SystemExit(not go_offline())"
    return subprocess.call([sys.executable, "-c", trial], cwd=Path(__file__).parents[2]) == 0
