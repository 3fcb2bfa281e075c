"""Changing helix.toml for its owner: comments and layout stay, and a wrong result is not saved."""

from collections.abc import Callable

import tomlkit

from helix_actors.config import Config, add_first_seat, config_text, parse_config
from helix_actors.errors import HelixError
from helix_actors.home import Home, write_private


def change_config(home: Home, edit: Callable[[tomlkit.TOMLDocument], object]) -> Config:
    path, text = home.config_file.resolve(), config_text(home)
    parse_config(text, home.config_file)
    document = tomlkit.parse(text)
    add_first_seat(document)  # or the first seat that is added would put an end to it
    edit(document)
    config = parse_config(text := document.as_string(), home.config_file)
    try:
        write_private(path, text, like=path.stat() if path.exists() else None)
    except OSError as error:
        raise HelixError(
            f"cannot write {path}: {error.strerror}; edit it as its owner, then run `helix reload`"
        ) from None
    return config
