"""Reading credentials, and remembering each value so that it can be kept out of all output."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from helix_actors.config import AccountConfig, Config, DatabaseConfig, McpServerConfig
from helix_actors.errors import HelixError
from helix_actors.home import Home, read_secret, read_text, write_private
from helix_actors.terminal.profile import secrets_of
from protocols.mcp import McpServer
from protocols.redaction import passwords_in, redact
from protocols.vendor import Account


class Bot(BaseModel, frozen=True):
    user_id: str
    token: str = Field(repr=False)


_BOTS = TypeAdapter(dict[str, Bot])


class Credentials:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._known: set[str] = set()

    @property
    def known(self) -> frozenset[str]:
        """Every secret that has been read."""
        return frozenset(self._known)

    def redact(self, text: str) -> str:
        return redact(text, self._known)

    @contextmanager
    def knowing(self, secret: str) -> Iterator[None]:
        """For a secret that is worthless once the block has ended."""
        self._known.add(secret)
        try:
            yield
        finally:
            self._known.discard(secret)

    def bots(self) -> dict[str, Bot]:
        path = self._home.tokens_file
        if not path.exists():
            return {}
        try:
            bots = _BOTS.validate_json(read_text(path, "the bots' tokens"))
        except ValidationError:
            raise HelixError(f"{path} is damaged; delete it and run `helix init` again") from None
        self._known.update(bot.token for bot in bots.values())
        return bots

    def save_bots(self, bots: dict[str, Bot]) -> None:
        write_private(self._home.tokens_file, _BOTS.dump_json(bots, indent=2).decode())

    def database_password(self, config: DatabaseConfig) -> str | None:
        self._known |= passwords_in(config.url or "")
        return self._read(config.password_file, "the database's password file")

    def account(self, name: str, config: AccountConfig) -> Account:
        key = self._read(config.api_key_file, f"the key file of the account `{name}`")
        return Account(directory=self._home.account(name), base_url=config.base_url, api_key=key)

    def of_account(self, name: str, config: AccountConfig) -> frozenset[str]:
        """The account's secrets as they are now. A program refreshes its tokens as it runs."""
        if config.api_key_file:
            return frozenset(filter(None, [self.account(name, config).api_key]))
        if not config.vendor:
            return frozenset()
        self.learn(found := secrets_of(self._home.account(name), config.vendor))
        return found

    def learn(self, secrets: frozenset[str]) -> None:
        self._known |= secrets

    def mcp_server(self, name: str, config: McpServerConfig) -> McpServer:
        what = f"a secret of the MCP server `{name}`"
        secrets = {key: self._read(file, what) or "" for key, file in config.env_files.items()}
        settings = config.model_dump(exclude={"env", "env_files", "token_file"})
        token = self._read(config.token_file, what)
        return McpServer(name=name, env=config.env | secrets, token=token, **settings)

    def learn_all(self, config: Config) -> None:
        """Read every credential, which also shows that each can be read."""
        self.bots()
        self.database_password(config.database)
        for name, server in config.mcp_servers.items():
            self.mcp_server(name, server)
        for name, account in config.accounts.items():
            self.of_account(name, account)
            self.of_account(name, account.model_copy(update={"api_key_file": None}))  # an old login

    def _read(self, path: Path | None, what: str) -> str | None:
        if path is None:
            return None
        secret = read_secret(self._home.secret_file(path), what)
        self._known.add(secret)
        return secret
