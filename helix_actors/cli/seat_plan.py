"""What the options of `helix seat add` mean for helix.toml."""

from pathlib import Path
from typing import Any

from attrs import frozen

from helix_actors.config import CPU, AccountConfig, Config
from helix_actors.config.edit import Edit, add_table, draft_config
from helix_actors.errors import HelixError
from helix_actors.home import Home
from protocols.hints import nearest
from protocols.vendors import LOCAL, PROVIDERS


@frozen
class Wish:
    name: str
    provider: str | None
    account: str | None
    model: str | None
    base_url: str | None
    api_key_file: Path | None
    command: str | None
    tools: str | None


def plan(home: Home, config: Config, wish: Wish) -> Edit:
    """The edit that adds the seat. What is there already must agree, and is left as it is."""
    seat = config.seats.get(wish.name)
    name = wish.account or (seat.account[0] if seat else wish.name)
    settings: dict[str, object] = {
        "provider": wish.provider and wish.provider.strip().lower(),
        "base_url": wish.base_url,
        "api_key_file": wish.api_key_file and _key_file(home, wish.api_key_file),
        "command": wish.command and _command(wish.command),
    }
    is_new = name not in config.accounts
    if is_new:
        settings["provider"] = _provider(config, wish, settings)
    # A server's model goes with its account, so that any seat can be switched to it.
    model_is_accounts = is_new and settings["provider"] == LOCAL
    own = {"account": name, "model": None if model_is_accounts else wish.model, "tools": wish.tools}

    def edit(document: Any) -> None:
        if is_new:
            model = wish.model if model_is_accounts else None
            add_table(document, "accounts", name, {**settings, "model": model})
        if not seat:
            add_table(document, "seats", wish.name, own)

    if not is_new:
        _refuse_another_account(home, config, name, settings)
    if seat:
        _refuse_another_seat(home, config, wish)
    return edit


def _provider(config: Config, wish: Wish, settings: dict[str, object]) -> object:
    if wish.account == CPU and not any(settings.values()):
        return LOCAL
    if wish.account:
        hint = nearest(wish.account, config.accounts)
        raise HelixError(f"there is no account `{wish.account}` to share; {hint}")
    provider = settings["provider"] or (wish.name if wish.name in PROVIDERS else None)
    if not (provider or wish.base_url):
        raise HelixError(
            f"`{wish.name}` names no provider; add --provider ({nearest(wish.name, PROVIDERS)}), "
            "--base-url for a local server, or --account"
        )
    if provider == LOCAL and not wish.base_url:
        raise HelixError(
            f"a local seat needs --base-url; for the small model on the CPU, give --account {CPU}"
        )
    return provider or LOCAL


def _key_file(home: Home, given: Path) -> Path:
    """The daemon has another working directory. A systemd credential keeps its bare name."""
    if str(given).startswith("~") or not given.exists():
        return given
    if not given.is_file():
        raise HelixError(f"{given} is not a file; the key is read from it for each turn")
    return given if home.secret_file(given) == given.absolute() else given.absolute()


def _command(given: str) -> str:
    return str(Path(given).absolute()) if "/" in given and not given.startswith("~") else given


def _refuse_another_account(
    home: Home, config: Config, name: str, settings: dict[str, object]
) -> None:
    given = {key: str(value) for key, value in settings.items() if value}

    def overwrite(document: Any) -> None:
        document["accounts"][name].update(given)

    def meaning(account: AccountConfig, key: str) -> object:
        value = getattr(account, key)
        return home.secret_file(value) if isinstance(value, Path) else value

    now = config.accounts[name]
    differs = given.get("provider", now.provider) != now.provider and ["provider"]
    if not differs:
        wished = draft_config(home, overwrite).accounts[name]
        differs = [key for key in given if meaning(wished, key) != meaning(now, key)]
    if differs:
        raise _taken(home, f"the account `{name}`", differs[0])


def _refuse_another_seat(home: Home, config: Config, wish: Wish) -> None:
    seat = config.seats[wish.name]
    for key, wished, now in (
        ("account", wish.account, seat.account),
        ("model", wish.model, [config.model_of(wish.name, seat.account[0])]),
        ("tools", wish.tools and wish.tools.lower(), [seat.tools]),
    ):
        if wished and wished not in now:
            raise _taken(home, f"the seat `{wish.name}`", key)


def _taken(home: Home, what: str, key: str) -> HelixError:
    return HelixError(
        f"{what} exists, with another `{key}`; add a seat of another name, "
        f"or change that in {home.config_file} and run `helix reload`"
    )
