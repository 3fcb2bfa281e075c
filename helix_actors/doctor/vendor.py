"""The checks of an account that a vendor's program serves."""

import re
import subprocess
import tempfile
from pathlib import Path

import trio
from attrs import evolve, frozen

from helix_actors.config import AccountConfig
from helix_actors.credentials import Credentials
from helix_actors.doctor.findings import PATIENCE_SECONDS, Note
from helix_actors.doctor.service import Service
from helix_actors.errors import HelixError
from helix_actors.home import Home
from helix_actors.terminal.jail import Jail
from helix_actors.terminal.program import Program, find_program
from protocols.vendor import Account, Vendor


@frozen
class VendorChecks:
    home: Home
    jail: Jail
    name: str
    settings: AccountConfig
    vendor: Vendor

    async def program(self) -> str:
        vendor = self.vendor
        program = find_program(vendor, self.settings.command)
        done = await trio.to_thread.run_sync(self._ask_version, program)
        install = f"`npm install -g {vendor.package}@{vendor.tested_version}`"
        version = re.search(r"\d+\.\d+\.\d+[\w.-]*", done.stdout)
        if done.returncode or not version:
            said = done.stderr.strip().rpartition("\n")[2][:200] or f"status {done.returncode}"
            raise HelixError(
                f"{program.executable} did not give its version ({said}); set `command` to the "
                f"program itself and not a version manager's shim, or run {install}"
            )
        if version[0] != vendor.tested_version:
            raise Note(
                f"{vendor.title} is {version[0]}, and Helix is tested with "
                f"{vendor.tested_version}; if the seat misbehaves, run {install}"
            )
        return f"{vendor.title} {version[0]}, as tested"

    async def systemd(self) -> str:
        service = Service.find(self.home)
        try:
            found = service.require_program(self.settings.command or self.vendor.name)
            if interpreter := interpreter_named_by(found):
                service.require_program(interpreter)
            if (key := self.settings.api_key_file) and key.is_absolute():
                service.require_file(key)
        except HelixError as error:
            if service.is_installed:
                raise
            raise Note(f"if you install the service: {error}") from None
        return f"the service {'finds' if service.is_installed else 'would find'} {found}"

    async def login(self) -> str:
        if not Credentials(self.home).of_account(self.name, self.settings):
            raise HelixError(
                f"not logged in; run `helix account login {self.name}`, or set `api_key_file`"
            )
        key = self.settings.api_key_file
        return f"a key is in {self.home.secret_file(key)}" if key else "a login is saved"

    def _ask_version(self, program: Program) -> "subprocess.CompletedProcess[str]":
        """Confined as a login is, but in an empty profile, so that it sees and keeps nothing."""
        with tempfile.TemporaryDirectory(prefix="helix-doctor-") as profile:
            nobody = Account(directory=Path(profile))
            launch = evolve(self.vendor.login(nobody), args=["--version"])
            command = self.jail.login(program, nobody, launch)
            try:
                return subprocess.run(
                    command.argv,
                    env=command.env,
                    cwd=command.cwd,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    errors="replace",
                    timeout=PATIENCE_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise trio.TooSlowError from None


def interpreter_named_by(script: Path) -> str | None:
    with script.open("rb") as file:
        first_line = file.readline(200)
    if not first_line.startswith(b"#!"):
        return None
    words = first_line[2:].decode(errors="replace").split()
    return words[-1] if words[:1] == ["/usr/bin/env"] else next(iter(words), None)
