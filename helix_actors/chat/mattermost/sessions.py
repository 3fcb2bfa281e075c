"""What Mattermost says of a person, asked with their own session. It is only read, and not kept."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from attrs import frozen

from helix_actors.chat.interface import TokenRejected
from helix_actors.chat.mattermost import openness, wire
from helix_actors.chat.mattermost.rest import MattermostRefused, Rest

_ID = re.compile("[a-z0-9]{26}")
"""Of a session, as of anything else. Other text goes into no header or path."""


@frozen
class Session:
    user: wire.User
    _call: openness.Call

    def __repr__(self) -> str:
        return f"Session({self.user.username})"

    async def channels(self) -> set[str]:
        return set(await openness.joined(self._call))

    async def is_in(self, channel_id: str) -> bool:
        return await self._find("/channels/{}/members/me", channel_id) is not None

    async def channel_of(self, post_id: str) -> str | None:
        post = await self._find("/posts/{}", post_id)
        return str(post["channel_id"]) if post else None

    async def _find(self, path: str, key: str) -> Any:
        with suppress(MattermostRefused):
            return await self._call("GET", path.format(key)) if _ID.fullmatch(key) else None
        return None


class Sessions:
    def __init__(self, url: str) -> None:
        # Connections of its own, so that no crowd of browsers can hold up a reply.
        self._rest = Rest(url, "your login; log in again")

    async def aclose(self) -> None:
        await self._rest.aclose()

    async def open(self, token: str) -> Session | None:
        """None unless it is that of a person who is active."""
        call = partial(self._rest.call, token)
        with suppress(TokenRejected, MattermostRefused):
            if _ID.fullmatch(token):
                user = wire.User.model_validate(await call("GET", "/users/me"))
                return None if user.is_bot or user.delete_at else Session(user, call)
        return None
