"""helix.toml: its keys, their defaults, and an error for each way of getting one wrong."""

import difflib
import re
import tomllib
from collections.abc import Iterable, MutableMapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from helix_actors.errors import HelixError
from helix_actors.home import Home, read_text
from protocols.mentions import EVERYONE
from protocols.routing import HELIX, Unaddressed
from protocols.vendor import Tools, Vendor
from protocols.vendors import LOCAL, PROVIDERS, VENDORS

CPU = "cpu"
"""The usual name for the account of the model that Helix runs itself."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint for a word that is not among the known ones."""
    names = sorted(known)
    if close := difflib.get_close_matches(word.lower(), names, n=1, cutoff=0.5):
        return f"did you mean `{close[0]}`?"
    return f"choose from: {', '.join(names)}" if names else "none is configured"


def _web_address(text: str) -> str:
    url = HttpUrl(text.strip())
    if url.username or url.query or url.fragment:
        raise ValueError("give the address alone, without a login, `?` or `#`")
    return str(url).rstrip("/")


def _seat_name(name: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9._-]{0,62}[a-z0-9]", name):
        raise ValueError("a seat's name is its chat username: lower-case letters, digits and ._-")
    if name in {*EVERYONE, "matterbot", "system"}:
        raise ValueError("Mattermost reserves that name; choose another")
    return name


def _account_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("an account's name is made of letters, digits and ._-")
    return name


def _provider(name: str) -> str:
    if name not in PROVIDERS:
        raise ValueError(f"there is no provider `{name}`; {nearest(name, PROVIDERS)}")
    return name


_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_ChatName = Annotated[str, AfterValidator(lambda name: name.strip().lstrip("@~").lower())]
_WebAddress = Annotated[str, AfterValidator(_web_address)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: object) -> object:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key `{key}`; {nearest(key, cls.model_fields)}")
        return table


class DatabaseConfig(_Table):
    url: str | None = Field(default=None, pattern="^postgres(ql)?://", repr=False)
    password_file: Path | None = None


class MattermostConfig(_Table):
    url: _WebAddress
    operators: Annotated[tuple[_ChatName, ...], _OneOrMore] = ()


class AccountConfig(_Table):
    provider: Annotated[str, AfterValidator(_provider)]
    command: str | None = None
    base_url: _WebAddress | None = None
    api_key_file: Path | None = None
    model: str | None = None
    context_tokens: int | None = Field(default=None, ge=512)

    @property
    def vendor(self) -> Vendor | None:
        """The program that serves it. A local account has none."""
        return VENDORS.get(self.provider)

    @property
    def is_cpu(self) -> bool:
        """Whether Helix itself runs the model."""
        return self.provider == LOCAL and not self.base_url


class SeatConfig(_Table):
    account: Annotated[tuple[str, ...], _OneOrMore, Field(min_length=1)]
    model: str | None = None
    tools: Tools = Tools.ASK
    role: str | None = None


class RoomConfig(_Table):
    unaddressed: Unaddressed


class Limits(_Table):
    terminals: PositiveInt = 16
    idle_minutes: PositiveFloat = 30
    delivery_seconds: PositiveFloat = 30
    silence_seconds: PositiveFloat = 120
    overdue_hours: PositiveFloat = 24
    drain_seconds: float = Field(default=30, ge=0)


class HttpConfig(_Table):
    port: int = Field(default=7411, ge=0, le=65535)


class WebConfig(_Table):
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65535)
    url: _WebAddress | None = None
    operators: Annotated[tuple[_ChatName, ...], _OneOrMore] = ()


def add_first_seat(table: MutableMapping[str, Any]) -> None:
    """With no seat and no team, Helix sits in the built-in room on a model of its own."""
    if "seats" in table or "mattermost" in table:
        return
    if isinstance(accounts := table.setdefault("accounts", {}), MutableMapping):
        accounts.setdefault(CPU, {"provider": LOCAL})
    table["seats"] = {HELIX: {"account": CPU}}


class Config(_Table):
    database: DatabaseConfig = DatabaseConfig()
    mattermost: MattermostConfig | None = None
    web: WebConfig = WebConfig()
    accounts: dict[Annotated[str, AfterValidator(_account_name)], AccountConfig] = {}
    seats: dict[Annotated[str, AfterValidator(_seat_name)], SeatConfig] = Field(min_length=1)
    rooms: dict[_ChatName, RoomConfig] = {}
    limits: Limits = Limits()
    http: HttpConfig = HttpConfig()

    def model_of(self, seat: str, account: str) -> str | None:
        """A seat's `model` means nothing to another provider, or to another local server."""
        settings, serving = self.seats[seat], self.accounts[account]
        usual = self.accounts[settings.account[0]]
        applies = account in settings.account or (serving.vendor and serving.vendor is usual.vendor)
        return (applies and settings.model) or serving.model

    def all_about(self, seat: str, account_in_use: str | None) -> object:
        """Everything that decides how a seat runs, to compare across a reload."""
        settings = self.seats.get(seat)
        return settings and (
            settings,
            [self.accounts.get(name or "") for name in (*settings.account, account_in_use)],
        )

    @model_validator(mode="after")
    def _check_accounts(self) -> Self:
        for name, seat in self.seats.items():
            for account in seat.account:
                if account not in self.accounts:
                    hint = nearest(account, self.accounts)
                    raise ValueError(f"seats.{name}: there is no [accounts.{account}]; {hint}")
            if len({self.accounts[account].provider for account in seat.account}) > 1:
                raise ValueError(f"seats.{name}: a seat's accounts must have one provider")
        return self


def config_text(home: Home) -> str:
    return read_text(home.config_file, "the configuration") if home.config_file.exists() else ""


def load_config(home: Home) -> Config:
    return parse_config(config_text(home), home.config_file)


def parse_config(text: str, path: Path) -> Config:
    try:
        add_first_seat(table := tomllib.loads(text))
        return Config.model_validate(table)
    except tomllib.TOMLDecodeError as error:
        raise HelixError(f"{path} is not valid TOML: {error}; correct that line") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if part != "[key]")
        problem = _PLAINER.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise HelixError(": ".join(filter(None, [str(path), key, problem]))) from None


_PLAINER = {
    "missing": "this is missing; add it",
    "too_short": "this is empty; add at least one",
    "model_type": "this must be a table, with a [heading] of its own",
    "dict_type": "this must be a table, with a [heading] of its own",
    "string_pattern_mismatch": "this must start with postgresql://",
    "url_parsing": "this must be a whole address, such as https://chat.example.com",
}
