"""`helix document get`: a version's bytes, a part at a time, and checked against its hash."""

import hashlib
import sys
from base64 import b64decode
from pathlib import Path
from typing import Any, BinaryIO

from helix_actors.control.client import call
from helix_actors.errors import HelixError
from helix_actors.home import Home

STDOUT = Path("-")


def fetch(
    home: Home, name: str, version: int | None, room: str | None, output: Path | None
) -> dict[str, Any]:
    """No file is overwritten, and none is left half written."""
    found: dict[str, Any] = call(home, "document.get", name=name, version=version, room=room)
    if (path := output or Path(found["name"])) == STDOUT:
        if sys.stdout.isatty():
            raise HelixError("a document could drive this terminal; pipe it, or name a file")
        _copy(home, found, sys.stdout.buffer)
        return found
    try:
        with path.open("xb") as file:
            try:
                _copy(home, found, file)
            except BaseException:
                path.unlink()
                raise
    except OSError as error:
        raise HelixError(f"cannot write {path}: {error.strerror}; give another --output") from None
    return {**found, "path": str(path)}


def _copy(home: Home, found: dict[str, Any], to: BinaryIO) -> None:
    which = {"name": found["name"], "version": found["version"], "room": found["room_id"]}
    digest, offset, data = hashlib.sha256(), 0, found.pop("data")
    while part := b64decode(data):
        digest.update(part)
        offset += to.write(part)
        data = call(home, "document.get", **which, offset=offset)["data"]
    to.flush()
    if digest.hexdigest() != found["sha256"]:
        raise HelixError("what the database holds does not match its hash; restore from a backup")
