"""Where a vendor's program is installed, and which files it needs in order to run."""

import shutil
from contextlib import suppress
from pathlib import Path

import psutil
from attrs import frozen

from helix_actors.errors import HelixError
from protocols.vendor import Vendor

_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


@frozen
class Program:
    executable: Path
    interpreter: Path | None

    @property
    def files(self) -> list[Path]:
        """What a jail must show: an npm package with its dependencies, or a lone binary."""
        trees = [path for path in self.executable.parents if path.name == "node_modules"]
        installed = trees[-1] if trees else self.executable
        return [installed, self.interpreter] if self.interpreter else [installed]

    @property
    def search_path(self) -> str:
        first = [str(self.interpreter.parent)] if self.interpreter else []
        return ":".join(dict.fromkeys([*first, *_SYSTEM_PATH]))

    def has_commands_running(self, pid: int) -> bool:
        """Whether any descendant of a running copy is a command, and not the program itself."""
        with suppress(psutil.Error):
            for process in psutil.Process(pid).children(recursive=True):
                with suppress(psutil.Error):
                    words = [process.exe(), *process.cmdline()]
                    if any(words) and not any(Path(w).is_relative_to(self.files[0]) for w in words):
                        return True
        return False


def find_program(vendor: Vendor, command: str | None, host: str | None = None) -> Program:
    """`host` is what the daemon calls this machine, if that is not its own."""
    found = shutil.which(command or vendor.name)
    if found is None:
        where, or_else = "", "set the account's `command` to its full path"
        if host:
            where, or_else = f" on `{host}`", "put it on the PATH of a login shell there"
        raise HelixError(
            f"the program `{command or vendor.name}` was not found{where}; install it with "
            f"`npm install -g {vendor.package}`, or {or_else}"
        )
    executable = Path(found).resolve()
    with executable.open("rb") as file:
        first_line = file.readline(200).split()
    if first_line[:1] != [b"#!/usr/bin/env"]:
        return Program(executable, None)
    name = first_line[-1].decode()
    interpreter = shutil.which(name)
    if interpreter is None:
        raise HelixError(f"{executable} needs `{name}`, which was not found; add it to PATH")
    return Program(executable, Path(interpreter).resolve())
