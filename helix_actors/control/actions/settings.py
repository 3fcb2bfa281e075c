"""Changing helix.toml from afar. What names a program, a file or a server is not among it."""

from collections.abc import MutableMapping
from typing import Any

from helix_actors.config.edit import change_config
from helix_actors.control.actions.daemon import Daemon
from helix_actors.control.actions.group import ActionGroup, Word, known_seat
from helix_actors.errors import HelixError


class Settings(ActionGroup):
    prefix = "settings."

    async def change(self, key: list[Word], value: Word | int | float | None = None) -> object:
        """With no value, the key goes back to its default."""
        match key:
            case ["seats", seat, "model" | "tools" | "role"]:
                known_seat(self._services, seat)
            case ["rooms", _, "unaddressed"] | ["limits", _]:
                pass
            case _:
                raise HelixError(f"`{'.'.join(key)}` can be changed only in helix.toml itself")
        change_config(self._services.home, lambda document: _put(document, key, value))
        self._record("settings.changed", ".".join(key), "" if value is None else str(value))
        return await Daemon(self._services, self._root).reload()


def _put(table: MutableMapping[str, Any], key: list[str], value: object) -> None:
    name, *rest = key
    if rest:
        _put(table.setdefault(name, {}), rest, value)
    elif value is not None:
        table[name] = value
    if name in table and (not table[name] if rest else value is None):
        del table[name]
