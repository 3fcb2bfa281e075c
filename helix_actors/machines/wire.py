"""What passes between the daemon and an outpost: MessagePack frames, each after its length.

Values are decoded by the annotations of the function that takes or returns them, so the other end
can make nothing but plain data.
"""

import hashlib
from collections.abc import AsyncIterator, Callable
from functools import cache
from pathlib import Path, PurePath
from typing import Any, NoReturn, get_args, get_type_hints

import msgspec
import trio

import helix_actors
import protocols
from helix_actors.errors import HelixError

GREETING = b"helix outpost "
"""Begins an outpost's first line. A login script may print anything before it."""
HEARTBEAT_SECONDS = 5
SILENCE_SECONDS = 45
"""After which either end takes the other for gone."""

_LARGEST_FRAME = 256 * 2**20
_LENGTH_BYTES = 4
_READ_BYTES = 256 * 1024


class _Frame(msgspec.Struct, tag=True, array_like=True):
    id: int


class Run(_Frame):
    """An errand by its full name or, with a `handle`, a method of what that `Open` gave."""

    name: str
    args: list[msgspec.Raw]
    handle: int | None = None


class Open(_Frame):
    name: str
    args: list[msgspec.Raw]


class End(_Frame):
    """Cancel a `Run`, or close what an `Open` gave."""


class Result(_Frame):
    value: msgspec.Raw


class Failure(_Frame):
    message: str
    is_crash: bool = False


class Closed(_Frame):
    pass


Asked = Run | Open | End
Answered = Result | Failure | Closed


class Sender:
    """Queues frames for one writer, so that no cancelled task leaves half of one."""

    def __init__(self) -> None:
        self._queue, self._queued = trio.open_memory_channel[bytes](float("inf"))

    def send(self, frame: _Frame) -> None:
        data = _ENCODER.encode(frame)
        self._queue.send_nowait(len(data).to_bytes(_LENGTH_BYTES) + data)

    async def write_to(self, stream: trio.abc.SendStream) -> NoReturn:
        while True:
            await stream.send_all(await self._queued.receive())


async def frames(stream: trio.abc.ReceiveStream, start: bytes = b"") -> AsyncIterator[bytes]:
    """Until the stream ends or falls silent."""
    buffer = bytearray(start)
    while True:
        end = _LENGTH_BYTES + int.from_bytes(buffer[:_LENGTH_BYTES])
        if end > _LARGEST_FRAME:
            raise HelixError("it sent something that is not Helix's")
        if len(buffer) >= end:
            yield bytes(buffer[_LENGTH_BYTES:end])
            del buffer[:end]
            continue
        data: bytes | bytearray = b""
        with trio.move_on_after(SILENCE_SECONDS):
            data = await stream.receive_some(_READ_BYTES)
        if not data:
            return
        buffer += data


def pack(value: object) -> msgspec.Raw:
    try:
        return msgspec.Raw(_ENCODER.encode(value))
    except UnicodeEncodeError:
        raise HelixError("a name or a text is not valid Unicode") from None


def unpack(data: msgspec.Raw | bytes, kind: Any) -> Any:
    return _decoder(kind).decode(data)


@cache
def signature(function: Callable[..., object]) -> tuple[list[Any], Any]:
    """The types of its parameters, but for the site or `self`, and that of its result."""
    hints = get_type_hints(function)
    hints.pop("site", None)
    hints.pop("_", None)
    result = hints.pop("return")
    return list(hints.values()), result


def opened_by(opener: Callable[..., object]) -> type:
    kind: type = get_args(signature(opener)[1])[0]
    return kind


@cache
def build() -> str:
    """Names the code itself: two ends that differ in any line may not understand each other."""
    digest = hashlib.sha256()
    for package in (helix_actors, protocols):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def _as_text(value: object) -> str:
    if isinstance(value, PurePath):
        return str(value)
    raise NotImplementedError(f"{type(value).__name__} is not plain")


_ENCODER = msgspec.msgpack.Encoder(enc_hook=_as_text)


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind, dec_hook=lambda path_type, text: path_type(text))
