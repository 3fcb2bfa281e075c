"""The checks of a seat's bot in Mattermost."""

from collections.abc import Mapping
from contextlib import suppress

from attrs import frozen

from helix_actors.chat.interface import TokenRejected
from helix_actors.chat.mattermost.rest import MattermostRefused, Rest
from helix_actors.credentials import Bot, Credentials
from helix_actors.doctor.findings import Note
from helix_actors.errors import HelixError

TOKEN_CURE = "the bot's token; run `helix init` again to make a new one"


@frozen
class BotChecks:
    rest: Rest
    credentials: Credentials
    seat: str

    async def token(self) -> str:
        await self.rest.call(self._bot().token, "GET", "/users/me")
        return f"{self.rest.url} accepts it"

    async def membership(self, mapped: Mapping[str, str]) -> str:
        live = {key: name for key, name in mapped.items() if not await self._is_archived(key)}
        if not live:
            raise Note("no channel is mapped; run `helix init`")
        if missing := [name for key, name in live.items() if not await self._is_in(key)]:
            raise HelixError(
                f"it is not in ~{', ~'.join(missing)}; invite it there, or run {self._seat_add}"
            )
        return f"it is in ~{', ~'.join(live.values())}"

    async def _is_archived(self, channel_id: str) -> bool:
        """Only a bot that was a member may be able to see that."""
        for bot in self.credentials.bots().values():
            with suppress(MattermostRefused, TokenRejected):
                channel = await self.rest.call(bot.token, "GET", f"/channels/{channel_id}")
                return bool(channel["delete_at"])
        return False

    async def _is_in(self, channel_id: str) -> bool:
        bot = self._bot()
        try:
            await self.rest.call(bot.token, "GET", f"/channels/{channel_id}/members/{bot.user_id}")
        except MattermostRefused:
            return False
        return True

    def _bot(self) -> Bot:
        if not (bot := self.credentials.bots().get(self.seat)):
            raise HelixError(f"the seat has no bot; run {self._seat_add}, or `helix init`")
        return bot

    @property
    def _seat_add(self) -> str:
        return f"`helix seat add {self.seat} --admin-token-file FILE`"
