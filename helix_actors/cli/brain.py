"""Which account a team's @helix runs on. The model on the CPU is never the answer by default."""

import shutil
from itertools import count
from typing import Any

from attrs import frozen

from helix_actors.cli.asking import ask, can_ask
from helix_actors.config import CPU, Config
from helix_actors.config.edit import add_table, draft_config
from helix_actors.doctor.local import require_endpoint
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.terminal.program import find_program
from protocols.hints import nearest
from protocols.routing import HELIX
from protocols.vendors import LOCAL, VENDORS

NONE = "none"


@frozen
class Brain:
    account: str | None
    """None for a team with no @helix."""
    new_account: dict[str, str | None] | None = None
    model: str | None = None
    is_in_place: bool = False
    """The seat already starts on that account, so its spare accounts and its model stay."""

    def install(self, document: Any) -> None:
        seats = document["seats"]
        if self.account is None:
            seats.pop(HELIX, None)
            return
        if self.new_account:
            add_table(document, "accounts", self.account, self.new_account)
        if HELIX not in seats:
            add_table(document, "seats", HELIX, {"account": self.account})
        elif not self.is_in_place:
            seats[HELIX]["account"] = self.account
            seats[HELIX].pop("model", None)  # it was the old account's
        if self.model:
            seats[HELIX]["model"] = self.model


def installed_vendors() -> list[str]:
    return [name for name in VENDORS if shutil.which(name)]


def ask_for_brain(home: Home, config: Config, in_use: str | None, model: str | None) -> Brain:
    choices = _choices(config)
    if not can_ask():
        raise HelixError(
            f"@{HELIX} would serve the team from the small model on the CPU; choose with --brain: "
            f"{', '.join(choices)}, or the URL of an OpenAI-compatible server"
        )
    print(f"\nWhich brain does the team's @{HELIX} get?")
    for name, meaning in {**choices, "a URL": "an OpenAI-compatible server"}.items():
        print(f"  {name:12} {meaning}")
    capable = [
        name
        for name in (in_use, *choices)
        if name not in (None, CPU)
        and not (name in config.accounts and config.accounts[name].is_cpu)
    ]
    while True:
        try:
            return choose_brain(home, config, ask("--brain", "Brain", capable[0]), model)
        except HelixError as error:
            print(error)


def choose_brain(home: Home, config: Config, answer: str, model: str | None) -> Brain:
    word = answer.strip().lower()
    if word == NONE:
        return Brain(None)
    if {":", "/"} & set(word):
        return _server(home, config, answer, model)
    for name in (answer.strip(), word):
        if name in config.accounts:
            return _configured(config, name, model)
    if word == CPU:
        return Brain(CPU, {"provider": LOCAL}, model)
    if word not in VENDORS:
        raise HelixError(f"there is no brain `{word}`; {nearest(word, _choices(config))}")
    for name, account in config.accounts.items():
        if account.provider == word:
            return _configured(config, name, model)
    find_program(VENDORS[word], None)
    return Brain(word, {"provider": word}, model)


def _configured(config: Config, account: str, model: str | None) -> Brain:
    first, *spares = config.seats[HELIX].account if HELIX in config.seats else [""]
    falls_back_to_cpu = any(config.accounts[name].is_cpu for name in spares)
    return Brain(account, model=model, is_in_place=first == account and not falls_back_to_cpu)


def _choices(config: Config) -> dict[str, str]:
    small = "the small model on this machine's CPU: slow, and often wrong"
    choices = {
        name: small if account.is_cpu else f"your {account.provider} account"
        for name, account in config.accounts.items()
    }
    for name in installed_vendors():
        if all(account.provider != name for account in config.accounts.values()):
            choices.setdefault(name, f"{VENDORS[name].title}, on a new account")
    choices.setdefault(CPU, small)
    return {**choices, NONE: f"the team has no @{HELIX}"}


def _server(home: Home, config: Config, url: str, model: str | None) -> Brain:
    names = (f"{LOCAL}{number if number > 1 else ''}" for number in count(1))
    name = next(name for name in names if name not in config.accounts)
    settings: dict[str, str | None] = {"provider": LOCAL, "base_url": url}
    account = draft_config(home, Brain(name, settings).install).accounts[name]
    for known_name, known in config.accounts.items():
        if (known.provider, known.base_url) == (LOCAL, account.base_url):
            return _configured(config, known_name, model)
    if not model and can_ask():
        model = ask("--model", "Model (Enter if it serves only one)", default="") or None
    require_endpoint(home, name, account, model)
    return Brain(name, {**settings, "model": model})
