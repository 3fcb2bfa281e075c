"""`helix seat attach`: draws the pictures that the daemon sends, and sends back the keys."""

import codecs
import os
import shutil
import socket
import sys
import termios
import threading
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from helix_actors.control.client import connected, next_result
from helix_actors.errors import HelixError
from helix_actors.home import Home
from protocols import control
from protocols.text import plain

_LEAVE = "\x1d"


def attach(home: Home, seat: str, room: str | None) -> None:
    if not sys.stdin.isatty():
        raise HelixError("attaching needs a terminal; `helix status` shows a blocked seat's screen")
    with connected(home) as connection, connection.makefile("rb") as responses:
        connection.sendall(control.encode_request("seat.attach", {"seat": seat, "room": room}))
        picture = next_result(responses)
        connection.settimeout(None)
        left = threading.Event()
        with _whole_screen():
            threading.Thread(target=_send_keys, args=(connection, left), daemon=True).start()
            try:
                while True:
                    _draw(picture, seat)
                    picture = next_result(responses)
            except (HelixError, ConnectionError):
                if not left.is_set():
                    raise


def _send_keys(connection: socket.socket, left: threading.Event) -> None:
    decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
    with suppress(OSError):
        while not left.is_set():
            typed = os.read(sys.stdin.fileno(), 4096)
            keys, leave, _ = decoder.decode(typed).partition(_LEAVE)
            connection.sendall(control.encode_request("keys", {"keys": keys}))
            if leave or not typed:
                left.set()
        connection.shutdown(socket.SHUT_WR)


def _draw(picture: dict[str, Any], seat: str) -> None:
    """On a small terminal, the rows down to the last that is in use."""
    room = shutil.get_terminal_size().lines - 1
    lines = "\n".join(picture["lines"]).rstrip("\n").split("\n")
    first = max(max(len(lines), picture["cursor_row"] + 1) - room, 0)
    body = "".join(f"\r\n{plain(line)}\x1b[K" for line in lines[first:])
    cursor = f"\x1b[{picture['cursor_row'] - first + 2};{picture['cursor_column'] + 1}H"
    heading = f"\x1b[H\x1b[7m {seat}: deliveries wait. Ctrl-] leaves. \x1b[m\x1b[K"
    print(f"{heading}{body}\x1b[J{cursor}", end="", flush=True)


@contextmanager
def _whole_screen() -> Iterator[None]:
    settings = termios.tcgetattr(sys.stdin)
    tty.setraw(sys.stdin)
    print("\x1b[?1049h\x1b[?7l", end="")
    try:
        yield
    finally:
        print("\x1b[?7h\x1b[?1049l", end="", flush=True)
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, settings)
