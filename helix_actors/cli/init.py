"""`helix init`: joins a Mattermost team. helix.toml is written last, once all else has worked."""

from contextlib import aclosing
from pathlib import Path
from typing import Any

import trio
import typer
from attrs import frozen

from helix_actors.chat.builtin.model import GENERAL
from helix_actors.chat.mattermost import wire
from helix_actors.chat.mattermost.admin import Admin
from helix_actors.cli import plugin_install
from helix_actors.cli.asking import admin_token, ask, can_ask
from helix_actors.cli.brain import Brain, ask_for_brain, choose_brain, installed_vendors
from helix_actors.cli.login import needs_login
from helix_actors.config import CPU, Config, load_config
from helix_actors.config.edit import add_table, change_config, draft_config
from helix_actors.control import client
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.store import access, rooms, schema, seats
from helix_actors.store.survey import Survey, take_survey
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
    plugin: bool


@frozen
class _Place:
    admin_name: str
    team_id: str
    channel: wire.Channel


@frozen
class _Changes:
    url: str
    operator: str | None
    brain: Brain | None
    is_first_use: bool

    def apply(self, document: Any) -> None:
        mattermost = document.setdefault("mattermost", {"url": self.url, "operators": []})
        if self.operator:
            named = mattermost.get("operators", [])
            named = named.split(",") if isinstance(named, str) else named
            mattermost["operators"] = [*named, self.operator]
        if self.is_first_use:  # the defaults were for a built-in room that nobody has used
            del document["seats"][HELIX]
            if not (self.brain and self.brain.account == CPU):
                del document["accounts"][CPU]
        if self.brain:
            self.brain.install(document)
        if self.is_first_use or not document["seats"]:
            _seat_installed_vendors(document)


def initialise(home: Home, given: Answers) -> None:
    before = load_config(home)
    url = _server(home, before, given.url)
    team = given.team or ask("--team", "Team")
    channel = given.channel or ask("--channel", "Channel", default="town-square")
    token = admin_token(given.admin_token_file)
    place = trio.run(_find_place, Admin(url, token), team, channel)

    found = trio.run(take_survey, home, before)
    is_first_use = not (home.config_file.exists() or found.schema)
    brain = _brain(home, before, found, given, is_first_use)
    changes = _Changes(url, _operator(before, place, given.operator), brain, is_first_use)
    config = draft_config(home, changes.apply)
    found.check_seats(config)
    trio.run(_join, home, config, Admin(url, token), place, brain)
    change_config(home, changes.apply)

    if given.plugin:
        try:
            print(trio.run(plugin_install.offer, home, config, Admin(url, token)))
        except HelixError as error:
            print(f"The plugin is not installed: {error}.")
    _report(home, config, place.channel.name)
    if home.is_claimed():
        client.call(home, "reload")
        if brain and brain.account:  # a seat whose settings did not change has not looked again
            client.call(home, "seat.switch", seat=HELIX, account=brain.account)
    else:
        print("Next: helix up")
    if found.schema and not before.mattermost:
        print(f"To bring the built-in room along: helix room move {GENERAL} {place.channel.name}")


def _server(home: Home, config: Config, given: str | None) -> str:
    if config.mattermost and not given:
        return config.mattermost.url
    url = given or ask("--url", "Mattermost's address")
    wished = draft_config(home, lambda document: document.update(mattermost={"url": url}))
    assert wished.mattermost
    if config.mattermost and config.mattermost.url != wished.mattermost.url:
        raise HelixError(
            f"{home.config_file} names another server; change its `url`, or drop --url"
        )
    return wished.mattermost.url


async def _find_place(admin: Admin, team: str, channel: str) -> _Place:
    async with aclosing(admin):
        admin_name = await admin.check()
        team_id = await admin.team_id(team)
        return _Place(admin_name, team_id, await admin.channel(team_id, channel))


def _brain(
    home: Home, config: Config, found: Survey, given: Answers, is_first_use: bool
) -> Brain | None:
    """None leaves the seats as they are."""
    if given.brain:
        return choose_brain(home, config, given.brain, given.model)
    accounts = found.accounts_of(config, HELIX) if HELIX in config.seats else []
    is_on_cpu = any(config.accounts[name].is_cpu for name in accounts)
    if config.mattermost:  # its owner wrote that in, but may have overlooked the default seat
        must_ask = can_ask() and is_on_cpu and HELIX not in Credentials(home).bots()
    else:
        must_ask = can_ask() or (is_on_cpu and not is_first_use)
    if must_ask:
        return ask_for_brain(home, config, next(iter(accounts), None), given.model)
    if given.model:
        raise HelixError("--model is the brain's; give --brain too")
    return None


def _operator(config: Config, place: _Place, wanted: bool | None) -> str | None:
    if config.mattermost and place.admin_name in config.mattermost.operators:
        return None
    if wanted is None and can_ask() and not config.mattermost:
        question = f"Make @{place.admin_name} an operator, who can stop and retry anyone's turn?"
        wanted = typer.confirm(question, default=True)
    return place.admin_name if wanted else None


def _seat_installed_vendors(document: Any) -> None:
    for name in installed_vendors():
        if name not in document["accounts"]:
            add_table(document, "accounts", name, {"provider": name})
        add_table(document, "seats", name, {"account": name})
    if not document["seats"]:
        packages = " ".join(vendor.package for vendor in VENDORS.values())
        raise HelixError(
            f"the team would have no seat; give @{HELIX} a --brain, "
            f"or `npm install -g` any of: {packages}"
        )


async def _join(
    home: Home, config: Config, admin: Admin, place: _Place, brain: Brain | None
) -> None:
    channel = place.channel
    async with aclosing(admin):
        for seat in config.seats:
            await admin.add(await admin.bot(seat, Credentials(home)), place.team_id, channel.id)
    async with access.visiting(home, config.database) as session:
        await session.run(schema.migrate)
        await session.run(rooms.map_channel, channel.decode(), channel.last_post_at or 1)
        if brain:  # an operator's earlier switch must not outrank the answer, now or later
            await session.run(seats.switch, HELIX, brain.account or "", brain.account or "")


def _report(home: Home, config: Config, channel: str) -> None:
    print(f"Seated {', '.join(f'@{seat}' for seat in config.seats)} in ~{channel}.")
    print(f"The settings are in {home.config_file}.")
    who = f"@{HELIX}" if HELIX in config.seats else f"the seat named {HELIX}, once you add one"
    if channel not in config.rooms:
        print(_UNADDRESSED.format(who=who, file=home.config_file, channel=channel))
    for name, account in config.accounts.items():
        if needs_login(home, name, account):
            print(f"Next: helix account login {name}")
