"""The command's end of the control socket. It imports little, so that commands start quickly."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from helix_actors.errors import HelixError
from helix_actors.home import Home, short_path
from protocols import control

_PATIENCE_SECONDS = 90
_UNHURRIED = {
    *(f"workspace.{name}" for name in ("create", "branches", "diff", "merge", "push", "fetch")),
    *(f"order.{name}" for name in ("diff", "merge", "push", "undo")),
}
"""These may wait for a clone or a transfer, to which the daemon sets limits of its own."""


@contextmanager
def connected(home: Home) -> Iterator[socket.socket]:
    path = home.control_socket
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(_PATIENCE_SECONDS)
        try:
            with short_path(path.parent) as directory:
                connection.connect(str(directory / path.name))
        except (FileNotFoundError, ConnectionRefusedError):
            raise HelixError(
                f"no daemon answers at {path}; start it with `helix up`, or set HELIX_HOME"
            ) from None
        except PermissionError:
            raise HelixError(f"{path} is another user's; run this as the daemon's user") from None
        try:
            yield connection
        except (TimeoutError, ConnectionError):
            raise HelixError("the daemon did not answer; see its log") from None


def call(home: Home, action: str, **arguments: object) -> Any:
    with connected(home) as connection, connection.makefile("rb") as responses:
        if action in _UNHURRIED:
            connection.settimeout(None)
        connection.sendall(control.encode_request(action, arguments))
        return next_result(responses)


def next_result(responses: BinaryIO) -> Any:
    if not (line := responses.readline()):
        raise ConnectionError
    try:
        return control.decode_result(line)
    except control.ControlError as error:
        raise HelixError(str(error)) from None
