"""`helix account login`: the vendor's own login, with the account's directory as its home."""

import os
import subprocess

from helix_actors.config import load_config, nearest
from helix_actors.control import client
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.program import find_program


def log_in(home: Home, name: str) -> None:
    accounts = load_config(home).accounts
    if name not in accounts:
        raise HelixError(f"there is no account `{name}`; {nearest(name, accounts)}")
    settings, credentials = accounts[name], Credentials(home)
    if settings.api_key_file:
        raise HelixError(
            f"the account `{name}` uses the key in {settings.api_key_file}; "
            "replace that key, or remove `api_key_file` to log in"
        )
    os.umask(0o077)
    vendor, account = settings.vendor, credentials.account(name, settings)
    jail = Jail.probe([home.settings, home.state])
    command = jail.login(find_program(vendor, settings.command), account, vendor.login(account))
    status = subprocess.call(command.argv, env=command.env, cwd=command.cwd)
    if status or not credentials.of_account(name, settings):
        raise HelixError(f"{vendor.title}'s login did not finish; run this command again")
    print(f"The account `{name}` is logged in.")
    if home.is_claimed():
        client.call(home, "account.changed", account=name)
