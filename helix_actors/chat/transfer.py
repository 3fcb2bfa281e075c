"""Telling one bad file from an outage."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from helix_actors.chat.interface import Chat, ChatRefused, ChatUnavailable

T = TypeVar("T")

_PAUSES = (0, 0.5, 2)


async def persevere(chat: Chat, seat: str, transfer: Callable[[], Awaitable[T]]) -> T:
    """An outage is raised, to be waited out. A file that alone keeps failing counts as refused."""
    for pause in _PAUSES:
        await trio.sleep(pause)
        try:
            return await transfer()
        except ChatUnavailable:
            await chat.check(seat)
    raise ChatRefused("the chat server keeps failing on this file")
