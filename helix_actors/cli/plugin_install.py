"""Putting the plugin into Mattermost or, where that is not allowed, into a file."""

from contextlib import aclosing
from pathlib import Path

import trio

from helix_actors.chat.mattermost.admin import Admin
from helix_actors.cli.asking import admin_token
from helix_actors.config import USUAL_PORT, Config, load_config
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.plugin import BUNDLE_FILE, bundle


def install(home: Home, token_file: Path | None) -> None:
    config = load_config(home)
    if not config.mattermost:
        raise HelixError("Helix has joined no Mattermost; `helix init` does that, and this too")
    admin = Admin(config.mattermost.url, admin_token(token_file))
    print(trio.run(offer, home, config, admin))


def save(home: Home, to: Path) -> None:
    try:
        to.write_bytes(_pack(load_config(home)))
    except OSError as error:
        raise HelixError(f"cannot write {to}: {error.strerror}; give another --output") from None
    print(f"{_where_to_upload(to)}.")


async def offer(home: Home, config: Config, admin: Admin) -> str:
    async with aclosing(admin):
        await admin.check()
        packed = _pack(config)
        try:
            await admin.install(bundle.ID, packed)
        except HelixError as error:
            (file := home.state / BUNDLE_FILE).write_bytes(packed)
            raise HelixError(f"{str(error).rstrip('.')}. {_where_to_upload(file)}") from None
    return (
        "The plugin is installed and enabled. Behind a proxy, "
        f"pass {bundle.PATH}/ to Helix, at {config.web.host}:{_port(config)}."
    )


def _pack(config: Config) -> bytes:
    return bundle.pack(_port(config))


def _port(config: Config) -> int:
    return config.web.port or USUAL_PORT


def _where_to_upload(file: Path) -> str:
    return (
        f"The bundle is {file}. Once PluginSettings.EnableUploads is true in Mattermost's "
        "configuration, upload it at System Console > Plugins > Plugin Management, and enable it"
    )
