"""`helix init`: a first helix.toml if there is none, then bots, tokens and memberships."""

import shutil
import sys
from contextlib import aclosing
from pathlib import Path

import tomlkit
import trio
import typer
from attrs import frozen

from helix_actors.chat.mattermost.admin import Admin
from helix_actors.config import Config, load_config, parse_config
from helix_actors.control import client
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home, read_secret, write_private
from helix_actors.store import access, rooms, schema
from protocols.routing import HELIX
from protocols.vendors import VENDORS

_UNADDRESSED = """
A message there that mentions nobody goes to {who}. To choose otherwise, add to {file}:

    [rooms.{channel}]
    unaddressed = "thread"   # "helix": the seat named helix
                             # "thread": the seat that last answered in that thread
                             # "nobody": only mentions are answered
"""


@frozen
class Answers:
    url: str | None
    team: str | None
    channel: str | None
    admin_token_file: Path | None
    brain: str | None
    model: str | None
    operator: bool | None


def initialise(home: Home, given: Answers) -> None:
    team, channel, token_file, url = given.team, given.channel, given.admin_token_file, given.url
    if not home.config_file.exists():
        _write_first_config(home, url or _ask("--url", "Mattermost's address"))
    config = load_config(home)
    if url and url.rstrip("/") != config.mattermost.url:
        raise HelixError(
            f"{home.config_file} names another server; change its `url`, or drop --url"
        )
    team = team or _ask("--team", "Team")
    channel = channel or _ask("--channel", "Channel", default="town-square")
    if token_file:
        token = read_secret(token_file, "the admin token file")
    else:
        token = _ask("--admin-token-file", "A system admin's access token", hide_input=True)
    mapped = trio.run(_join, home, config, team, channel, token)

    print(f"Seated {', '.join(f'@{seat}' for seat in config.seats)} in ~{mapped}.")
    who = f"@{HELIX}" if HELIX in config.seats else f"the seat named {HELIX}, once you add one"
    if mapped not in config.rooms:
        print(_UNADDRESSED.format(who=who, file=home.config_file, channel=mapped))
    credentials = Credentials(home)
    for name, account in config.accounts.items():
        if not (account.api_key_file or credentials.of_account(name, account)):
            print(f"Next: helix account login {name}")
    if home.is_claimed():
        client.call(home, "reload")
    else:
        print("Next: helix up")


async def _join(home: Home, config: Config, team: str, channel_name: str, token: str) -> str:
    credentials = Credentials(home)
    async with aclosing(Admin(config.mattermost.url, token)) as admin:
        await admin.check()
        team_id = await admin.team_id(team)
        channel = await admin.channel(team_id, channel_name)
        bots = credentials.bots()
        for seat in config.seats:
            bots[seat] = await admin.bot(seat, bots.get(seat))
            credentials.save_bots(bots)  # a token is shown only once
            await admin.add(bots[seat], team_id, channel.id)
    async with access.visiting(home, config.database) as session:
        await session.run(schema.migrate)
        await session.run(rooms.map_channel, channel.decode(), channel.last_post_at or 1)
    return channel.name


def _write_first_config(home: Home, url: str) -> None:
    """A seat and an account for each vendor's program that is installed."""
    installed = [name for name in VENDORS if shutil.which(name)]
    if not installed:
        packages = " ".join(vendor.package for vendor in VENDORS.values())
        raise HelixError(f"no vendor's program is installed; `npm install -g` any of: {packages}")
    text = tomlkit.dumps(
        {
            "mattermost": {"url": url, "operators": []},
            "accounts": {name: {"provider": name} for name in installed},
            "seats": {name: {"account": name} for name in installed},
        }
    )
    parse_config(text, home.config_file)
    write_private(home.config_file, text)
    print(f"Wrote {home.config_file}.")


def _ask(option: str, question: str, default: str | None = None, hide_input: bool = False) -> str:
    if not sys.stdin.isatty():
        raise HelixError(f"{option} is missing; give it, or run `helix init` on a terminal")
    return str(typer.prompt(question, default=default, hide_input=hide_input)).strip()
