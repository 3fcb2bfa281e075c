"""Changing a room between its turns."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import trio

from helix_actors.actors.messages import ROOMS, SEATS, CatchUp, Open, Pause, RoomMoved
from helix_actors.errors import HelixError
from helix_actors.services import Services
from supervisors import ActorGone, Ref

T = TypeVar("T")

_PATIENCE_SECONDS = 30
_RETRY_SECONDS = 0.05


async def patiently(attempt: Callable[[], Awaitable[T | None]], why_not: str) -> T:
    with trio.move_on_after(_PATIENCE_SECONDS):
        while True:
            with suppress(ActorGone):
                if result := await attempt():
                    return result
            await trio.sleep(_RETRY_SECONDS)
    raise HelixError(f"{why_not}; see `helix status` and `helix turn list`, and try again")


@asynccontextmanager
async def paused(root: Ref, channel_id: str) -> AsyncIterator[None]:
    """The room captures nothing meanwhile, and then reads itself anew."""
    room, over = root / ROOMS / channel_id, trio.Event()
    (root / ROOMS).tell(Open(channel_id))
    try:
        await room.ask(Pause(over, then_catch_up=True))
        yield
    finally:
        room.tell(CatchUp())
        over.set()


def retire(services: Services, root: Ref, conversation_ids: frozenset[int]) -> None:
    for seat in services.config.seats:
        (root / SEATS / seat).tell(RoomMoved(conversation_ids))
