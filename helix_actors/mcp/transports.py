"""The two ways to reach a server, as the SDK takes them. Neither takes in more than it can hold."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

import anyio
import httpx2
import trio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.client._transport import TransportStreams
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter
from pydantic import ValidationError

from helix_actors.errors import HelixError
from helix_actors.mcp.stdio import Pipe
from helix_actors.transport import tls_for

# Between one message of Helix's and the next.
_MOST_BYTES, _MOST_LINES = 16 * 1024 * 1024, 10_000
_FLOOD = "it sent far more than any answer could hold"
_LAST_WORDS = 600


class Ended(HelixError):
    """A server's program has exited."""


@asynccontextmanager
async def over_pipe(
    opening: AbstractAsyncContextManager[Pipe], redact: Callable[[str], str]
) -> AsyncIterator[TransportStreams]:
    heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, said = anyio.create_memory_object_stream[SessionMessage]()
    async with heard, incoming, outgoing, said, opening as pipe, trio.open_nursery() as nursery:
        lines = _Lines(pipe, redact)
        nursery.start_soon(lines.listen, heard)
        nursery.start_soon(lines.speak, said)
        yield incoming, outgoing
        nursery.cancel_scope.cancel()


class _Lines:
    def __init__(self, pipe: Pipe, redact: Callable[[str], str]) -> None:
        self._pipe, self._redact = pipe, redact
        self._bytes = self._lines = 0

    async def speak(self, said: ObjectReceiveStream[SessionMessage]) -> None:
        async for each in said:
            if hasattr(each.message, "method"):  # its own requests cannot earn it more room
                self._bytes = self._lines = 0
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            await self._pipe.write(f"{line}\n".encode())

    async def listen(self, heard: ObjectSendStream[SessionMessage | Exception]) -> None:
        pending = bytearray()
        while data := await self._pipe.read():
            pending += data
            self._bytes, self._lines = self._bytes + len(data), self._lines + data.count(b"\n")
            if max(self._bytes, len(pending)) > _MOST_BYTES or self._lines > _MOST_LINES:
                raise HelixError(_FLOOD)
            if b"\n" in data:
                *lines, pending = pending.split(b"\n")
                for message in filter(None, map(_message, lines)):
                    await heard.send(message)
        log = self._redact((await self._pipe.last_words()).decode(errors="replace"))
        words = " ".join(log.split())[-_LAST_WORDS:]
        raise Ended(f"it ended, saying: {words}" if words else "it ended without a word")


def _message(line: bytearray) -> SessionMessage | None:
    try:
        return SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False))
    except ValidationError:  # many a server prints a greeting
        return None


@asynccontextmanager
async def over_http(url: str, token: str | None) -> AsyncIterator[TransportStreams]:
    http = httpx2.AsyncClient(
        headers={"Accept-Encoding": "identity"}
        | ({"Authorization": f"Bearer {token}"} if token else {}),
        verify=tls_for(url) or False,  # plain HTTP needs no certificates, which are slow to load
        trust_env=False,
        timeout=None,
        event_hooks={"response": [_inspect]},
    )
    async with http, streamable_http_client(url, http_client=http) as streams:
        yield streams


async def _inspect(response: httpx2.Response) -> None:
    if response.status_code == httpx2.codes.UNAUTHORIZED:
        raise HelixError("it refuses Helix (HTTP 401); put a valid token in its `token_file`")
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _Bounded(response.stream)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for data in self._stream:
            if (size := size + len(data)) > _MOST_BYTES:
                raise HelixError(_FLOOD)
            yield data

    async def aclose(self) -> None:
        await self._stream.aclose()
