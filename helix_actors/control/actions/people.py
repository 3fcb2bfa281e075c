"""Who may log in to the web page."""

from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator

from helix_actors.actors.messages import WEB
from helix_actors.chat.builtin import people
from helix_actors.chat.builtin.model import PeopleChanged
from helix_actors.control.actions.group import ActionGroup, Word
from helix_actors.errors import HelixError, Outage
from protocols.mentions import is_username

_Name = Annotated[Word, AfterValidator(lambda name: name.lstrip("@").lower())]
_INVITATION_LASTS = timedelta(days=7)
_OWNERS_LINK_LASTS = timedelta(hours=12)
"""It is printed unasked, on a terminal that may be logged."""


class People(ActionGroup):
    prefix = "person."

    async def list(self) -> object:
        chats = self._services.chats
        operators = chats.operators(self._services.config, chats.built_in)
        found = await self._db.run(people.listing)
        return [{**person, "operator": person["name"] in operators} for person in found]

    async def invite(self, name: _Name | None = None) -> dict[str, str]:
        """With no name, a link for the owner."""
        server, listener = self._services.chats.server, (await self._root.snapshot()).at(WEB)
        if "url" not in listener.details:
            raise HelixError(str(listener.details.get("problem", "the web page is not served")))
        if not server.owner.name:
            raise Outage("the daemon is still starting; try again")
        lasts = _INVITATION_LASTS
        if name is None:
            name, lasts = server.owner.name, _OWNERS_LINK_LASTS
        if not is_username(name):
            raise HelixError("a person's name is 2 to 64 letters, digits and ._-, and not reserved")
        code = await self._db.run(people.invite, name, lasts)
        server.announce(PeopleChanged())
        self._record("person.invited", name)
        url = self._services.config.web.url or listener.details["url"]
        return {"name": name, "link": f"{url}/#login={code}"}

    async def remove(self, name: _Name) -> object:
        await self._db.run(people.remove, name)
        self._services.chats.server.announce(PeopleChanged())
        self._record("person.removed", name)
        return {"name": name}
