"""A message's files, for a model that may have no way to open one: text and images go along."""

import base64
import codecs
import mimetypes
from collections.abc import Sequence
from pathlib import Path, PurePath

from protocols.local import layout

_IMAGES = {"image/png", "image/jpeg", "image/gif", "image/webp"}
_LARGEST_IMAGE = 10 * 1024 * 1024
_ALL_IMAGES = 2 * _LARGEST_IMAGE
_BYTES_A_TOKEN = 8


def enclose(files: Sequence[PurePath], room: int) -> tuple[str, list[str]]:
    """Text for the end of the prompt, of about `room` tokens at most, and images as data URLs."""
    texts, images, spare = [], [], _ALL_IMAGES
    for path in map(Path, files):
        kind, _ = mimetypes.guess_type(path)
        size = path.stat().st_size
        if kind in _IMAGES and size <= min(_LARGEST_IMAGE, spare):
            spare -= size
            images.append(f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}")
        share = max(room // len(files), 0)
        with path.open("rb") as file:
            start = file.read(share * _BYTES_A_TOKEN + 1)
        texts.append(layout.attached(path, _as_text(start), size, share))
    return "\n\n".join(texts), images


def _as_text(start: bytes) -> str | None:
    try:
        return None if b"\0" in start else codecs.getincrementaldecoder("utf-8-sig")().decode(start)
    except UnicodeError:
        return None
