"""Changing helix.toml for its owner: comments and layout stay, and a wrong result is not saved."""

import tomllib
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import tomlkit

from helix_actors.config import Config, add_first_seat, config_text, parse_config
from helix_actors.config.errors import WrongSetting
from helix_actors.errors import HelixError
from helix_actors.home import Home, write_private

Edit: TypeAlias = Callable[[tomlkit.TOMLDocument], object]


def draft_config(home: Home, edit: Edit) -> Config:
    """What `change_config` would make. Nothing is written."""
    return _checked(home, _edited(home, edit))


def change_config(home: Home, edit: Edit) -> Config:
    config = _checked(home, text := _edited(home, edit))
    if text == config_text(home):
        return config
    path = home.config_file.resolve()
    try:
        write_private(path, text, like=path.stat() if path.exists() else None)
    except OSError as error:
        raise HelixError(
            f"cannot write {path}: {error.strerror}; edit it as its owner, then run `helix reload`"
        ) from None
    return config


def add_table(document: Any, group: str, name: str, settings: Mapping[str, object]) -> None:
    """Add `[group.name]`, with those of the settings that have a value."""
    tables = document.setdefault(group, tomlkit.table(is_super_table=True))
    tables[name] = {key: str(value) for key, value in settings.items() if value is not None}


def _edited(home: Home, edit: Edit) -> str:
    parse_config(text := config_text(home), home.config_file)
    document = tomlkit.parse(text)
    add_first_seat(document)  # or the first seat that is added would put an end to it
    edit(document)
    if tomllib.loads(text := document.as_string()) != document.unwrap():
        # tomlkit can put a new heading above such keys, which moves them into its table.
        raise HelixError(
            f"cannot add to {home.config_file}, which has dotted keys before its first [heading]; "
            "give them headings"
        )
    return text


def _checked(home: Home, text: str) -> Config:
    try:
        return parse_config(text, home.config_file)
    except WrongSetting as error:  # its line is in no file
        raise HelixError(error.complaint) from None
