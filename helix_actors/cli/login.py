"""`helix account login`: the vendor's own login, with the account's directory as its home."""

import os
import subprocess
from pathlib import PurePath

from helix_actors.config import AccountConfig, load_config
from helix_actors.control import client
from helix_actors.credentials import Credentials
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.machines import ssh
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.profile import remove
from helix_actors.terminal.program import find_program
from protocols.hints import nearest
from protocols.vendor import Vendor


def log_in(home: Home, name: str, host: str | None) -> None:
    accounts = load_config(home).accounts
    if name not in accounts:
        raise HelixError(f"there is no account `{name}`; {nearest(name, accounts)}")
    if host:
        _log_in_on(host, name, accounts[name])
    else:
        run_login(home, name, accounts[name])
    if home.is_claimed():
        client.call(home, "account.changed", account=name)


def needs_login(home: Home, name: str, settings: AccountConfig) -> bool:
    if settings.api_key_file or not settings.vendor:
        return False
    return not Credentials(home).of_account(name, settings)


def _log_in_on(host: str, name: str, settings: AccountConfig) -> None:
    """A copy of the daemon's own login would not last: each refresh voids the token before it."""
    vendor = _vendor_to_log_in(name, settings)
    command = PurePath(settings.command or vendor.name).name
    if ssh.attend(host, "login", name, vendor.name, command, host):
        raise HelixError(f"the login on `{host}` did not finish; see above for why")


def _vendor_to_log_in(name: str, settings: AccountConfig) -> Vendor:
    if not (vendor := settings.vendor):
        cure = "" if settings.is_cpu else "; if its server wants a key, set `api_key_file`"
        raise HelixError(f"the account `{name}` is local, and needs no login{cure}")
    if settings.api_key_file:
        raise HelixError(
            f"the account `{name}` uses the key in {settings.api_key_file}; "
            "replace that key, or remove `api_key_file` to log in"
        )
    return vendor


def run_login(home: Home, name: str, settings: AccountConfig, host: str | None = None) -> None:
    vendor = _vendor_to_log_in(name, settings)
    os.umask(0o077)
    program = find_program(vendor, settings.command, host)
    account, is_new = Credentials(home).account(name, settings), not home.account(name).exists()
    jail = Jail.probe([home.settings, home.state])
    command = jail.login(program, account, vendor.login(account))
    try:
        status = subprocess.call(command.argv, env=command.env, cwd=command.cwd)
    finally:
        if is_new and needs_login(home, name, settings):
            remove(home.account(name))
    if status or needs_login(home, name, settings):
        raise HelixError(f"{vendor.title}'s login did not finish; run this command again")
    print(f"The account `{name}` is logged in.")
