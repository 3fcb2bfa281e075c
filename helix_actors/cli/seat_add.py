"""`helix seat add`. helix.toml is written last, so that a failure leaves no half of a seat."""

from collections.abc import Mapping
from contextlib import aclosing
from pathlib import Path

import trio

from helix_actors.chat.mattermost.admin import Admin
from helix_actors.cli.asking import admin_token, can_ask
from helix_actors.cli.login import needs_login, run_login
from helix_actors.cli.seat_plan import Wish, plan
from helix_actors.config import Config, load_config
from helix_actors.config.edit import change_config, draft_config
from helix_actors.control import client
from helix_actors.credentials import Credentials
from helix_actors.doctor.local import require_endpoint
from helix_actors.home import Home
from helix_actors.store.survey import take_survey
from helix_actors.terminal.program import find_program
from protocols.text import plain


def add_seat(home: Home, wish: Wish, token_file: Path | None) -> None:
    before = load_config(home)
    edit = plan(home, before, wish)
    config, seat = draft_config(home, edit), wish.name
    account = config.seats[seat].account[0]
    settings = config.accounts[account]

    Credentials(home).learn_all(config)  # or the daemon would refuse what is written
    found = trio.run(take_survey, home, config)
    found.check_seats(config)
    if settings.vendor:
        find_program(settings.vendor, settings.command)
    elif settings.base_url:
        require_endpoint(home, account, settings, config.model_of(seat, account))
    if logs_in := needs_login(home, account, settings):
        run_login(home, account, settings)
    next_step = _join_team(home, config, seat, found.channels, token_file)

    change_config(home, edit)
    verb = "is already" if seat in before.seats else "is now"
    print(f"@{seat} {verb} a seat, on the account `{account}`.")
    if next_step:
        print(f"Next: {next_step}")
    if home.is_claimed():
        client.call(home, "reload")
        if logs_in:
            client.call(home, "account.changed", account=account)
    else:
        print("Next: helix up")


def _join_team(
    home: Home, config: Config, seat: str, channels: Mapping[str, str], token_file: Path | None
) -> str | None:
    """Give the seat a bot in each mapped channel, or return the command that will."""
    if not config.mattermost:
        return "helix init, which uses the admin's token" if token_file else None
    if not token_file and seat in Credentials(home).bots():
        return None
    if not channels:
        return "helix init"
    if not ((token_file or can_ask()) and (token := admin_token(token_file, optional=True))):
        return f"helix seat add {seat} --admin-token-file FILE, to make its bot in Mattermost"
    joined = trio.run(_seat_bot, home, Admin(config.mattermost.url, token), seat, channels)
    print(plain(f"Its bot is in {', '.join(f'~{name}' for name in joined) or 'no channel'}."))
    return None if joined else "helix init"


async def _seat_bot(home: Home, admin: Admin, seat: str, channels: Mapping[str, str]) -> list[str]:
    joined = []
    async with aclosing(admin):
        await admin.check()
        bot = await admin.bot(seat, Credentials(home))
        for channel_id, name in channels.items():
            if team_id := await admin.team_of(channel_id):
                await admin.add(bot, team_id, channel_id)
                joined.append(name)
    return joined
