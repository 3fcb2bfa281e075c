"""Looking at the daemon as a whole, and reloading it."""

from typing import Any

import attrs

from helix_actors.actors.host import seat_everyone
from helix_actors.actors.messages import (
    CHAT,
    RECONCILER,
    ROOMS,
    SEATS,
    CatchUp,
    Reconfigured,
    Sweep,
)
from helix_actors.config import Config, load_config
from helix_actors.control.actions.group import ActionGroup, Id, Limit, PostId
from helix_actors.errors import HelixError
from helix_actors.store import events, reports


class Daemon(ActionGroup):
    async def status(self) -> dict[str, Any]:
        return await self._status()

    async def tree(self) -> dict[str, Any]:
        return attrs.asdict(await self._root.snapshot())

    async def events(self, limit: Limit = 50, after: Id = 0) -> object:
        await self._services.journal.flush(self._db)
        return await self._db.run(events.latest, limit, after)

    async def trace(self, post: PostId) -> object:
        await self._services.journal.flush(self._db)
        if (story := await self._db.run(reports.trace, post)) is None:
            raise HelixError(f"Helix has not seen the post `{post}`; is a seat in its channel?")
        return story

    async def settings(self) -> object:
        config = self._services.config.model_dump(mode="json")
        config["database"]["url"] = (
            config["database"]["url"] and "external"
        )  # it may hold a password
        return {"file": self._services.home.config_file, "config": config}

    async def reload(self) -> dict[str, list[str]]:
        services, new = self._services, load_config(self._services.home)
        services.credentials.learn_all(new)
        if table := _needs_restart(services.config, new):
            raise HelixError(f"that change to [{table}] needs a restart; nothing was reloaded")
        in_use = {name: seat["account"] for name, seat in (await self._status())["seats"].items()}
        await seat_everyone(services, new)
        old, services.config = services.config, new
        changed = frozenset(
            name
            for name in {*old.seats, *new.seats}
            if old.all_about(name, in_use.get(name)) != new.all_about(name, in_use.get(name))
        )
        services.chats.configure(new)
        services.slots.resize(new.limits.terminals)
        for branch in (SEATS, *(f"{CHAT}/{name}" for name in services.chats.by_name)):
            (self._root / branch).tell(Reconfigured(changed))
        (self._root / ROOMS).tell(CatchUp())
        (self._root / RECONCILER).tell(Sweep())
        self._record("daemon.reloaded", "root", ", ".join(sorted(changed)))
        return {"changed": sorted(changed)}


def _needs_restart(old: Config, new: Config) -> str | None:
    """The table, if any. Mattermost can be added while running, but not changed."""
    same = {
        "database": old.database == new.database,
        "http": old.http == new.http,
        "web": (old.web.host, old.web.port) == (new.web.host, new.web.port),
        "preview": old.preview == new.preview,
        "mattermost": not old.mattermost
        or old.mattermost.url == (new.mattermost and new.mattermost.url),
    }
    return next((table for table in same if not same[table]), None)
