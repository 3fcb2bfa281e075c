"""Finding a server's program, and the files that its jail must show for it to run."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.terminal.program import Program
from protocols.mcp import McpServer


@frozen
class Installation(Program):
    others: Sequence[Path] = ()

    @property
    def files(self) -> list[Path]:
        """Outer ones only: a link cannot be mounted on."""
        wanted = dict.fromkeys([*super().files, *self.others])
        return [path for path in wanted if not any(above in wanted for above in path.parents)]


def installation_of(server: McpServer) -> Installation:
    executable = _find(server.command or "")
    interpreter = _interpreter(executable)
    others = [*_companions(executable), *(_companions(interpreter) if interpreter else ())]
    for script in map(Path, server.args):
        if script.is_absolute() and os.path.isfile(script):  # noqa: PTH113  # it may be any text
            others += Program(script, None).files
    for path in (Path(name).expanduser() for name in server.readable):
        if not (path.is_absolute() and path.exists()):
            raise HelixError(f"`readable` names {path}, which is not there; give its full path")
        others.append(path)
    return Installation(executable, interpreter, others)


def _find(command: str) -> Path:
    if (found := shutil.which(Path(command).expanduser())) is None:
        cure = "put its arguments in `args`" if " " in command else "install it"
        raise HelixError(f"the program `{command}` was not found; {cure}, or give its full path")
    path = Path(found).absolute()
    if path.parent.name == "shims":
        raise HelixError(f"{path} is a version manager's shim; give the full path of the program")
    # Python knows its virtual environment only by the link through which it is run.
    return path if _environment(path) else path.resolve()


def _interpreter(executable: Path) -> Path | None:
    with executable.open("rb") as file:
        first_line = file.readline(300).decode(errors="replace")
    match first_line[2:].split() if first_line.startswith("#!") else []:
        case ["/usr/bin/env", *words] if names := [w for w in words if not w.startswith("-")]:
            return _find(names[0])
        case [path, *_] if Path(path).exists():
            return Path(path)
    return None


def _environment(program: Path) -> Path | None:
    return root if ((root := program.parent.parent) / "pyvenv.cfg").is_file() else None


def _companions(program: Path) -> Iterator[Path]:
    yield (real := program.resolve())
    if real.name == "uvx" and real.with_name("uv").exists():
        yield real.with_name("uv")
    homes = [real.parent] if real.name.startswith("python") else []
    if environment := _environment(program):
        yield environment
        settings = (environment / "pyvenv.cfg").read_text()
        homes += map(Path, re.findall(r"(?m)^home\s*=\s*(/.*\S)", settings))
    for home in homes:
        yield from filter(Path.is_dir, [home, home.parent / "lib"])
