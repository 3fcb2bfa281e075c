"""What one HTTP connection does is its own affair."""

from unittest.mock import AsyncMock

import hypercorn.trio.run
import trio
from hypercorn.events import Closed, RawData

import helix_actors.control.listener  # noqa: F401


def test_a_frame_that_is_sent_while_the_server_hangs_up_crashes_nothing():
    async def race():
        ours, theirs = trio.socket.socketpair()
        server = hypercorn.trio.run.TCPServer(None, None, None, None, trio.SocketStream(ours))
        server.protocol = AsyncMock()
        with theirs:
            async with trio.open_nursery() as nursery:
                for event in (Closed(), RawData(b"goodbye")):
                    nursery.start_soon(server.protocol_send, event)
            return await theirs.recv(100)

    assert {trio.run(race) for _ in range(40)} <= {b"", b"goodbye"}  # trio picks the order
