"""What Helix's commands do with an administrator's token. Every step is safe to repeat."""

from io import BytesIO
from typing import Any
from urllib.parse import quote

from helix_actors.chat.interface import TokenRejected
from helix_actors.chat.mattermost import wire
from helix_actors.chat.mattermost.rest import MattermostRefused, Rest, Upload
from helix_actors.credentials import Bot, Credentials
from helix_actors.errors import HelixError

_DESCRIPTION = "A Helix seat"


class Admin:
    def __init__(self, url: str, token: str) -> None:
        self._rest = Rest(url, "the admin token; make a personal access token as a system admin")
        self._token = token

    async def aclose(self) -> None:
        await self._rest.aclose()

    async def check(self) -> str:
        """The administrator's username."""
        me = wire.User.model_validate(await self._call("GET", "/users/me"))
        if me.is_bot or "system_admin" not in me.roles.split():
            raise HelixError(
                f"the token is {me.username}'s, who cannot create bots; use a system admin's"
            )
        return me.username

    async def team_id(self, name: str) -> str:
        team = await self._find(f"/teams/name/{_slug(name)}")
        if team is None:
            raise HelixError(f"there is no team `{name}`; give its name as its address spells it")
        return str(team["id"])

    async def channel(self, team_id: str, name: str) -> wire.Channel:
        channel = await self._find(f"/teams/{team_id}/channels/name/{_slug(name)}")
        if channel is None:
            raise HelixError(
                f"the team has no channel `{name}`; give its name as its address spells it"
            )
        return wire.Channel.model_validate(channel)

    async def team_of(self, channel_id: str) -> str | None:
        """None if the channel has been archived or deleted."""
        channel = await self._find(f"/channels/{channel_id}")
        return str(channel["team_id"]) if channel and not channel["delete_at"] else None

    async def bot(self, seat: str, credentials: Credentials) -> Bot:
        """The seat's bot, with its saved token if that still works."""
        bots = credentials.bots()
        saved = bots.get(seat)
        user_id = await self._bot_user(seat, saved)
        if saved and saved.user_id == user_id and await self._works(saved.token):
            return saved
        made = await self._call("POST", f"/users/{user_id}/tokens", {"description": _DESCRIPTION})
        bots[seat] = Bot(user_id=user_id, token=made["token"])
        credentials.save_bots(bots)  # a token is shown only once
        return bots[seat]

    async def add(self, bot: Bot, team_id: str, channel_id: str) -> None:
        member = {"user_id": bot.user_id}
        await self._call("POST", f"/teams/{team_id}/members", {"team_id": team_id, **member})
        await self._call("POST", f"/channels/{channel_id}/members", member)

    async def install(self, plugin_id: str, bundle: bytes) -> None:
        """In place of any earlier version."""
        form = Upload({"force": "true"}, {"plugin": (f"{plugin_id}.tar.gz", BytesIO(bundle))})
        await self._call("POST", "/plugins", form)
        await self._call("POST", f"/plugins/{plugin_id}/enable")
        if plugin_id not in [each["id"] for each in await self._call("GET", "/plugins/webapp")]:
            raise HelixError(
                "Mattermost took it and left it off; if MM_PLUGINSETTINGS_PLUGINSTATES is set, "
                f"enable `{plugin_id}` there"
            )

    async def _bot_user(self, seat: str, saved: Bot | None) -> str:
        found = await self._find(f"/users/username/{seat}")
        if found is None:
            return await self._create_bot(seat)
        user = wire.User.model_validate(found)
        if not user.is_bot:
            raise HelixError(f"a person is already called `{seat}`; give the seat another name")
        if not (saved and saved.user_id == user.id):
            bot = await self._call("GET", f"/bots/{user.id}", include_deleted="true")
            if bot.get("description") != _DESCRIPTION:
                raise HelixError(
                    f"a bot that Helix did not make is called `{seat}`; give the seat another "
                    f"name, or hand the bot over by setting its description to `{_DESCRIPTION}`"
                )
        if user.delete_at:
            await self._call("POST", f"/bots/{user.id}/enable")
        return user.id

    async def _create_bot(self, seat: str) -> str:
        bot = {"username": seat, "display_name": seat.capitalize(), "description": _DESCRIPTION}
        try:
            return str((await self._call("POST", "/bots", bot))["user_id"])
        except MattermostRefused as error:
            if error.status != 403:
                raise
            raise HelixError(
                "the server does not allow new bots; switch on System Console > Integrations > "
                "Bot Accounts > Enable Bot Account Creation"
            ) from error

    async def _works(self, token: str) -> bool:
        try:
            await self._rest.call(token, "GET", "/users/me")
        except TokenRejected:
            return False
        return True

    async def _find(self, path: str) -> Any:
        try:
            return await self._call("GET", path)
        except MattermostRefused as error:
            if error.status not in (400, 404):  # 400 is a name that nothing could have
                raise
            return None

    async def _call(self, method: str, path: str, body: object = None, **query: str) -> Any:
        return await self._rest.call(self._token, method, path, body, **query)


def _slug(name: str) -> str:
    """A name as people type it, `~Town Square` say, as an address spells it."""
    return quote("-".join(name.lower().lstrip("~#").split()), safe="").replace(".", "%2E")
