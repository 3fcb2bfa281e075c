"""helix.toml: its keys, their defaults, and how they must agree."""

import tomllib
from collections.abc import MutableMapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from helix_actors.config.errors import Mistake, WrongSetting, WrongSyntax
from helix_actors.config.values import (
    AccountName,
    AnyCase,
    Argument,
    BudgetName,
    Charged,
    ChargedNames,
    ChatName,
    Executable,
    File,
    OneOrMore,
    ProviderName,
    SeatName,
    ServerName,
    Variable,
    WebAddress,
    WildcardAddress,
)
from helix_actors.errors import HelixError
from helix_actors.home import Home, read_text
from protocols.accounts import usable
from protocols.budgets import Budget, Facet, Period
from protocols.hints import nearest
from protocols.preview.origins import may_share_cookies
from protocols.redaction import names_a_secret
from protocols.routing import HELIX, Unaddressed
from protocols.vendor import Tools, Vendor
from protocols.vendors import LOCAL, VENDORS

CPU = "cpu"
"""The usual name for the account of the model that Helix runs itself."""
LONGEST_WAIT_MINUTES = 12 * 60


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: object) -> object:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise Mistake(f"unknown key `{key}`; {nearest(key, cls.model_fields)}", key)
        return table


class DatabaseConfig(Table):
    url: str | None = Field(default=None, pattern="^postgres(ql)?://", repr=False)
    password_file: File | None = None


class MattermostConfig(Table):
    url: WebAddress
    operators: Annotated[tuple[ChatName, ...], OneOrMore] = ()


class AccountConfig(Table):
    provider: ProviderName
    command: Executable | None = None
    base_url: WebAddress | None = None
    api_key_file: File | None = None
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

    @model_validator(mode="after")
    def _refuse_idle_keys(self) -> Self:
        if self.vendor and self.context_tokens:
            raise Mistake(f"{self.vendor.title} manages its own; remove this", "context_tokens")
        if not self.vendor and self.command:
            raise Mistake("a local account runs no program; remove this", "command")
        if self.is_cpu and self.api_key_file:
            raise Mistake(
                "a key is for a server; add its `base_url`, or remove this", "api_key_file"
            )
        return self


class SeatConfig(Table):
    account: Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)]
    model: str | None = None
    tools: Annotated[Tools, AnyCase] = Tools.ASK
    role: str | None = None
    approvers: Annotated[tuple[ChatName, ...], OneOrMore] = ()
    people: Annotated[tuple[ChatName, ...], OneOrMore] | None = None


class McpServerConfig(Table):
    command: Annotated[Argument, Field(min_length=1)] | None = None
    args: tuple[Argument, ...] = ()
    env: dict[Variable, Argument] = {}
    env_files: dict[Variable, File] = {}
    readable: Annotated[tuple[Argument, ...], OneOrMore] = ()
    writes: bool = False
    url: WebAddress | None = None
    token_file: File | None = None
    tools: Annotated[tuple[str, ...], OneOrMore] | None = None
    unasked: Annotated[tuple[str, ...], OneOrMore] = ()
    start_seconds: float = Field(default=60, gt=0, le=600)
    call_seconds: float = Field(default=300, gt=0, le=3600)

    @property
    def secret_files(self) -> list[Path]:
        return [*self.env_files.values(), *filter(None, [self.token_file])]

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise Mistake("give either the `command` that starts it, or its `url`")
        for_command = ("args", "env", "env_files", "readable", "writes")
        for key in for_command if self.url else ("token_file",):
            if getattr(self, key):
                other = "command" if self.url else "url"
                raise Mistake(f"this is for a server with a `{other}`; remove it", key)
        for name in filter(names_a_secret, self.env):
            raise Mistake("save a secret in a file, and name that in `env_files`", "env", name)
        return self


class RoomConfig(Table):
    unaddressed: Annotated[Unaddressed, AnyCase]


class BudgetConfig(Table):
    per: Annotated[Period, AnyCase]
    turns: PositiveInt | None = None
    tokens: PositiveInt | None = None
    reserve: PositiveInt | None = None
    seat: ChargedNames | None = None
    account: Annotated[tuple[Charged, ...], OneOrMore, Field(min_length=1)] | None = None
    room: ChargedNames | None = None
    person: ChargedNames | None = None
    each: Annotated[tuple[Annotated[Facet, AnyCase], ...], OneOrMore] = ()

    def named(self, name: str) -> Budget:
        return Budget(
            name=name,
            per=self.per,
            turns=self.turns,
            tokens=self.tokens,
            reserve=self.reserve,
            only={facet: names for facet in Facet if (names := getattr(self, facet))},
            each=self.each,
        )

    @model_validator(mode="after")
    def _check_amounts(self) -> Self:
        if not (self.turns or self.tokens):
            raise Mistake("this limits nothing; add `turns`, `tokens` or both")
        if self.reserve and not self.tokens:
            raise Mistake("this is set aside from `tokens`; add that, or remove this", "reserve")
        if self.reserve and self.tokens and self.reserve > self.tokens:
            raise Mistake("no turn could start; make this no more than `tokens`", "reserve")
        return self


class Limits(Table):
    terminals: PositiveInt = 16
    mailbox: int = Field(default=1000, gt=0, le=1_000_000)
    turns_per_person: int = Field(default=5000, gt=0, le=1_000_000)
    idle_minutes: PositiveFloat = 30
    delivery_seconds: PositiveFloat = 30
    silence_seconds: PositiveFloat = 120
    progress_seconds: PositiveFloat = 10
    answer_minutes: float = Field(default=15, gt=0, le=LONGEST_WAIT_MINUTES)
    council_turns: PositiveInt = 12
    council_minutes: PositiveFloat = 60
    council_tokens: PositiveInt = 5_000_000
    previews: PositiveInt = 4
    preview_minutes: float = Field(default=15, gt=0, le=LONGEST_WAIT_MINUTES)
    order_rounds: int = Field(default=3, ge=0, le=20)
    phase_minutes: PositiveFloat = 30
    overdue_hours: PositiveFloat = 24
    drain_seconds: float = Field(default=30, ge=0)


class HttpConfig(Table):
    port: int = Field(default=7411, ge=0, le=65535)


USUAL_PORT = 7410


class WebConfig(Table):
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65535)
    url: WebAddress | None = None
    operators: Annotated[tuple[ChatName, ...], OneOrMore] = ()


class PreviewConfig(Table):
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65535)
    url: WildcardAddress | None = None


def add_first_seat(table: MutableMapping[str, Any]) -> None:
    """With no seat and no team, Helix sits in the built-in room on a model of its own."""
    if "seats" in table or "mattermost" in table:
        return
    if isinstance(accounts := table.setdefault("accounts", {}), MutableMapping):
        accounts.setdefault(CPU, {"provider": LOCAL})
    table["seats"] = {HELIX: {"account": CPU}}


class Config(Table):
    database: DatabaseConfig = DatabaseConfig()
    mattermost: MattermostConfig | None = None
    web: WebConfig = WebConfig()
    preview: PreviewConfig = PreviewConfig()
    accounts: dict[AccountName, AccountConfig] = {}
    seats: dict[SeatName, SeatConfig] = Field(min_length=1)
    rooms: dict[ChatName, RoomConfig] = {}
    budgets: dict[BudgetName, BudgetConfig] = {}
    mcp_servers: dict[ServerName, McpServerConfig] = {}
    limits: Limits = Limits()
    http: HttpConfig = HttpConfig()

    @property
    def council_limits(self) -> dict[str, Any]:
        return {n: getattr(self.limits, f"council_{n}") for n in ("turns", "minutes", "tokens")}

    def unaddressed(self, room: str, *, mapped: bool) -> Unaddressed:
        if chosen := self.rooms.get(room):
            return chosen.unaddressed
        return Unaddressed.HELIX if mapped else Unaddressed.NOBODY

    def all_budgets(self) -> list[Budget]:
        return [settings.named(name) for name, settings in self.budgets.items()]

    def accounts_of(self, seat: str, switched: str | None, instead_of: str | None) -> list[str]:
        """Those that a seat may use, in order, given an operator's switch."""
        # Two local servers have no more in common than two vendors have.
        kinds = {
            n: each.provider if each.vendor else f"local/{n}" for n, each in self.accounts.items()
        }
        return usable(self.seats[seat].account, kinds, switched, instead_of)

    def model_of(self, seat: str, account: str) -> str | None:
        own = self.seats[seat].model if self.is_like_usual(seat, account) else None
        return own or self.accounts[account].model

    def is_like_usual(self, seat: str, account: str) -> bool:
        """A seat's `model` means nothing to another provider, or to another local server."""
        own, vendor = self.seats[seat].account, self.accounts[account].vendor
        return account in own or (vendor is not None and vendor is self.accounts[own[0]].vendor)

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
            key = "seats", name, "account"
            for account in seat.account:
                if account not in self.accounts:
                    hint = nearest(account, self.accounts)
                    raise Mistake(f"there is no [accounts.{account}]; {hint}", *key)
            if len({self.accounts[account].provider for account in seat.account}) > 1:
                raise Mistake("a seat's accounts must have one provider", *key)
        return self

    @model_validator(mode="after")
    def _keep_previews_apart(self) -> Self:
        for other in filter(None, [self.web.url, self.mattermost.url if self.mattermost else None]):
            if self.preview.url and may_share_cookies(self.preview.url, other):
                raise Mistake(
                    f"an app there could set cookies for {other}, and make requests with its "
                    "login; give previews a registered domain of their own",
                    *("preview", "url"),
                )
        return self

    @model_validator(mode="after")
    def _check_budgets(self) -> Self:
        for budget in self.all_budgets():
            for facet, known in ((Facet.SEAT, self.seats), (Facet.ACCOUNT, self.accounts)):
                for name in budget.only.get(facet, ()):
                    if name not in known:
                        problem = f"there is no [{facet}s.{name}]; {nearest(name, known)}"
                        raise Mistake(problem, "budgets", budget.name, facet)
        return self


def config_text(home: Home) -> str:
    path = home.config_file
    if path.exists():
        return read_text(path, "the configuration")
    if path.is_symlink():  # to take the defaults would hide that the real settings are lost
        raise HelixError(f"{path} is a link to {path.readlink()}, which is missing; put it back")
    return ""


def load_config(home: Home) -> Config:
    return parse_config(config_text(home), home.config_file)


def parse_config(text: str, path: Path) -> Config:
    try:
        add_first_seat(table := tomllib.loads(text))
        return Config.model_validate(table)
    except tomllib.TOMLDecodeError as error:
        raise WrongSyntax(path, text, error) from None
    except ValidationError as error:
        raise WrongSetting(path, text, error) from None
