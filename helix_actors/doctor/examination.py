"""Which checks run, and which wait for another. All others run at once."""

import os
from collections.abc import Iterator
from contextlib import AsyncExitStack, aclosing
from functools import partial

import trio
from attrs import evolve

from helix_actors.chat.mattermost.rest import Rest
from helix_actors.config import Config, load_config
from helix_actors.credentials import Credentials
from helix_actors.doctor import local, plugin, workspaces
from helix_actors.doctor.daemon import DaemonChecks
from helix_actors.doctor.findings import Check, Finding, Level, Note, run_check
from helix_actors.doctor.team import TOKEN_CURE, BotChecks
from helix_actors.doctor.vendor import VendorChecks
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.profiles.listing import listing
from helix_actors.store.survey import Survey, take_survey
from helix_actors.terminal.jail import Jail

_ORDER = (
    *("configuration", "profiles", "confinement", "database", "git", "host", "program"),
    *("systemd", "login", "endpoint", "model", "token", "membership", "plugin", "daemon"),
)


def examine(home: Home) -> list[Finding]:
    # Even root may not: it would leave files of its own in the embedded database.
    if home.state.exists() and home.state.stat().st_uid != os.geteuid():
        raise HelixError(f"{home.state} is another user's; run this as that user, or by `helixctl`")
    return trio.run(_Examination(home).run)


class _Examination:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._credentials = Credentials(home)
        self._jail = Jail.probe([home.settings, home.state])
        self._daemon = DaemonChecks.of(home)
        self._config: Config | None = None
        self._survey: Survey | None = None
        self._surveyed = trio.Event()
        self._findings: list[Finding] = []

    async def run(self) -> list[Finding]:
        await self._record("configuration", self._read_config)
        async with AsyncExitStack() as stack, trio.open_nursery() as nursery:
            nursery.start_soon(self._record, "confinement", self._confinement)
            nursery.start_soon(self._check_daemon)
            if config := self._config:
                nursery.start_soon(self._record, "profiles", partial(self._profiles, config))
                nursery.start_soon(self._check_database_and_accounts, config)
            if config and config.mattermost:
                rest = Rest(config.mattermost.url, TOKEN_CURE)
                await stack.enter_async_context(aclosing(rest))
                check = partial(plugin.check, rest, self._credentials, config.web.host)
                nursery.start_soon(self._record, "plugin", check)
                for seat in config.seats:
                    nursery.start_soon(self._check_bot, BotChecks(rest, self._credentials, seat))
        self._findings.sort(key=lambda f: (f.seat or "", _ORDER.index(f.check), f.account or ""))
        return [evolve(f, detail=self._credentials.redact(f.detail)) for f in self._findings]

    async def _record(
        self, name: str, check: Check, seat: str | None = None, account: str | None = None
    ) -> bool:
        finding = await run_check(name, check)
        self._findings.append(evolve(finding, seat=seat, account=account))
        return finding.level is Level.OK

    async def _read_config(self) -> str:
        self._config = load_config(self._home)
        path = self._home.config_file
        return str(path) if path.exists() else f"the defaults, since there is no {path}"

    async def _profiles(self, config: Config) -> str:
        profiles = listing(self._home, config)
        if problems := [each["problem"] for each in profiles if each["problem"]]:
            raise HelixError(". ".join(problems))
        for name, server in config.mcp_servers.items():
            self._credentials.mcp_server(name, server)
        return ", ".join(each["name"] for each in profiles)

    async def _confinement(self) -> str:
        if not (problem := self._jail.problem):
            return f"{self._jail.bubblewrap} works"
        accounts = self._config.accounts.values() if self._config else ()
        if any(account.vendor for account in accounts):
            raise HelixError(f"seats are unconfined and talk-only, because {problem}")
        raise Note(f"a vendor's seat would be talk-only, because {problem}")

    async def _check_daemon(self) -> None:
        await self._record("daemon", self._daemon.daemon)
        for seat in self._config.seats if self._config and self._daemon.status else ():
            await self._record("daemon", partial(self._daemon.seat, seat), seat)

    async def _check_database_and_accounts(self, config: Config) -> None:
        async with trio.open_nursery() as nursery:

            def check_account(seat: str, account: str) -> None:
                for name, check in self._account_checks(config, seat, account):
                    nursery.start_soon(self._record, name, check, seat, account)

            for seat, settings in config.seats.items():
                for account in dict.fromkeys(settings.account):
                    check_account(seat, account)
            await self._record("database", partial(self._database, config))
            self._surveyed.set()
            for name, check in workspaces.checks_of((self._survey or Survey()).projects):
                nursery.start_soon(self._record, name, check)
            for seat, settings in config.seats.items():  # an operator may have switched it
                in_use = (self._survey or Survey()).accounts_of(config, seat)[0]
                if in_use not in settings.account:
                    check_account(seat, in_use)

    async def _database(self, config: Config) -> str:
        self._credentials.database_password(config.database)  # so that it is masked
        self._survey = await take_survey(self._home, config)
        self._survey.check_seats(config)
        kind = "external" if config.database.url else "embedded"
        if not self._survey.schema:
            return f"{kind}; the first start sets it up"
        return f"{kind}, at schema {self._survey.schema}"

    def _account_checks(self, config: Config, seat: str, name: str) -> Iterator[tuple[str, Check]]:
        settings, model = config.accounts[name], config.model_of(seat, name)
        if settings.vendor:
            checks = VendorChecks(self._home, self._jail, name, settings, settings.vendor)
            yield "program", checks.program
            yield "systemd", checks.systemd
            yield "login", checks.login
        elif settings.is_cpu:
            yield "model", partial(local.weights, self._home, config, model)
        else:
            yield "endpoint", partial(local.endpoint, self._credentials, name, settings, model)

    async def _check_bot(self, checks: BotChecks) -> None:
        if await self._record("token", checks.token, checks.seat):
            await self._surveyed.wait()
            if self._survey:
                membership = partial(checks.membership, self._survey.channels)
                await self._record("membership", membership, checks.seat)
