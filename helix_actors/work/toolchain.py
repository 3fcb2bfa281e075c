"""What a yard borrows from the user: compilers and package managers, and registries' addresses."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs
import tomlkit
from attrs import frozen

from helix_actors.errors import HelixError
from helix_actors.home import read_text
from helix_actors.mcp.installation import installation_of
from protocols.mcp import McpServer
from protocols.work import registries

_PROGRAMS = (
    *("python3", "pip3", "uv", "poetry", "node", "npm", "npx", "pnpm", "yarn"),
    *("go", "cargo", "rustc", "rustdoc"),
)


@frozen
class Toolchain:
    programs: Mapping[str, Path]
    files: Sequence[Path]
    env: Mapping[str, str]

    @classmethod
    def find(cls) -> "Toolchain":
        """Those on the daemon's PATH. For a version manager's shim, the system's stands in."""
        programs, files, env = {}, set(), {}
        for name in _PROGRAMS:
            # Resolved, or Python would be a virtual environment's, with another project's packages.
            found = shutil.which(name) or name
            command = os.path.realpath(found) if name == "python3" else name
            with suppress(HelixError):
                installation = installation_of(McpServer(name=name, command=command))
                programs[name] = installation.executable
                files |= set(installation.files)
        programs["python"] = programs.get("python3", Path("/usr/bin/python3"))
        if (go := programs.get("go")) and (go.parent.parent / "pkg/tool").is_dir():
            files.add(go.parent.parent)
        if (rustup := Path(os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"))).is_dir():
            files.add(rustup)
            env["RUSTUP_HOME"] = str(rustup)
        outermost = [path for path in files if files.isdisjoint(path.parents)]
        return cls(programs, sorted(p for p in outermost if not p.is_relative_to("/usr")), env)

    @property
    def version(self) -> str:
        """Changes when any of them is replaced."""
        return repr(
            [(path, path.stat().st_mtime) for path in self.programs.values() if path.exists()]
        )


def lend_registries(home: Path) -> tuple[dict[str, str], list[Path]]:
    """Write the settings into a new home. Return the variables, and the certificates they name."""
    own = Path.home()
    pip_files = (
        *(Path("/etc/pip.conf"), own / ".pip/pip.conf"),
        platformdirs.user_config_path("pip") / "pip.conf",
        Path(os.environ.get("PIP_CONFIG_FILE", os.devnull)),
    )
    npmrc = _text(Path(os.environ.get("NPM_CONFIG_USERCONFIG", own / ".npmrc")))
    cargo = _text(Path(os.environ.get("CARGO_HOME", own / ".cargo"), "config.toml"))
    (home / ".npmrc").write_text(registries.npm_settings(npmrc))
    (home / ".cargo").mkdir()
    (home / ".cargo/config.toml").write_text(tomlkit.dumps(registries.cargo_settings(cargo)))
    env = registries.variables(os.environ, map(_text, pip_files), npmrc)
    named = {Path(value) for name, value in env.items() if name.upper() in registries.CERTIFICATES}
    return env, sorted(path for path in named if path.is_absolute() and path.is_file())


def _text(path: Path) -> str:
    return read_text(path, "a package manager's settings") if path.is_file() else ""
